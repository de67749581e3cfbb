"""The demo's campaign: its settings, the rounds that a script plays, and its sign-ins."""

from collections.abc import Callable, Mapping
from decimal import Decimal

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import salted_hmac

from annotation.errors import Conflict
from annotation.models.campaigns import Campaign, Role
from annotation.models.jobs import Job, Lane
from annotation.services import accounts, annotations, campaigns, claims, job_runner, jobs, members

SLUG = "demo"
CLIPS = 300
PLAYED_BATCHES = 5
BATCH_SIZE = 10
SCRIPT = "demo-script"
SIGN_INS = {f"demo-{role}": role for role in (Role.ANNOTATOR, Role.REVIEWER, Role.ANALYST, Role.ADMIN)}
SETTINGS = {
    "guidelines": "Tag the subject, its colour, the setting and how it moves: “boat”, “red”, “sea”, “slow”.",
    "currency": "EUR",
    "max_spend": Decimal(40),
    "cost_per_video": Decimal("0.10"),
    "cost_per_minute": Decimal("0.60"),
    "batch_size": BATCH_SIZE,
    "review_share": 0.2,
    "visual_encoder": "stylistic",
    "text_encoder": "hashed",
}


@transaction.atomic
def find_or_create(clips: int) -> Campaign:
    if (campaign := Campaign.objects.filter(slug=SLUG).first()) is None:
        campaign = campaigns.create("Demo", slug=SLUG)
        Campaign.objects.filter(pk=campaign.pk).update(generated=True)
        return campaigns.configure(campaign, SETTINGS | {"evaluation_size": clips // 6})
    if not campaign.generated:
        raise Conflict(f"You have a campaign “{SLUG}” of your own. Give the demo another TAGWORTH_DATA.")
    return campaign


def is_played(campaign: Campaign) -> bool:
    return campaign.members.filter(user__username__in=SIGN_INS).exists()


def play(
    campaign: Campaign, true_tags: Mapping[str, list[str]], on_progress: Callable[[int, int], None]
) -> None:
    """Tag the evaluation videos and some batches through the services that annotators use."""
    script = members.add_roles(campaign, _account(SCRIPT, None), [Role.ANNOTATOR])
    wanted = min((campaign.evaluation_size or 0) + PLAYED_BATCHES * BATCH_SIZE, len(true_tags) * 2 // 3)
    for done in range(campaign.annotations.count() + 1, wanted + 1):
        claim = claims.claim_next(script)
        annotations.submit(claim, true_tags[claim.video.external_id])
        job_runner.work(campaign=campaign, lane=Lane.ROUNDS)
        on_progress(done, wanted)
    job_runner.work(campaign=campaign)
    with transaction.atomic():
        jobs.enqueue(campaign, "relevance")
        for name, role in SIGN_INS.items():
            members.add_roles(campaign, _account(name, password_of(name)), [role])


def release_jobs(campaign: Campaign) -> None:
    """Those of an earlier start that was killed, which no sweeper is running to take back."""
    job_runner.give_up_or_retry(campaign.jobs.filter(state=Job.State.RUNNING), "", at_once=True)


def password_of(name: str) -> str:
    """Made from this installation's secret key, so that it can be printed again without being stored."""
    return salted_hmac("demo password", name, algorithm="sha256").hexdigest()[:16]


def _account(name: str, password: str | None) -> User:
    return User.objects.filter(username=name).first() or accounts.create_user(name, password)
