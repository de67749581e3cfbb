"""The job that keeps tag suggestions up to date."""

from annotation import storage
from annotation.learning import suggestions
from annotation.learning.stored import write_arrays
from annotation.models.campaigns import Campaign
from annotation.models.tags import Suggester
from annotation.selectors.vocabulary import tags_with_use
from annotation.services import jobs
from annotation.services.job_runner import Run

MOST_ZERO_SHOT_TAGS = 20_000


def run_job(run: Run) -> None:
    if run.job.key == Suggester.Kind.ZERO_SHOT:
        again = _embed_vocabulary(run)
    else:
        run.progress("Learning from the tagged videos")
        _replace(run, Suggester.Kind.LEARNED, suggestions.learn(run.job.campaign_id))
        again = _can_zero_shot(run.job.campaign)
    if again:
        with run.commit() as campaign:
            jobs.enqueue(campaign, "suggestions", Suggester.Kind.ZERO_SHOT)


def start_zero_shot_if_due(campaign: Campaign) -> None:
    """For a vocabulary that came before the first encoded video. Call it under the lock."""
    tried = campaign.jobs.filter(kind="suggestions", key=Suggester.Kind.ZERO_SHOT)
    made = campaign.suggesters.filter(kind=Suggester.Kind.ZERO_SHOT)
    if not made.exists() and _can_zero_shot(campaign) and not tried.exists():
        jobs.enqueue(campaign, "suggestions", Suggester.Kind.ZERO_SHOT)


def _can_zero_shot(campaign: Campaign) -> bool:
    return (
        campaign.feature_blocks.filter(encoder=suggestions.ZERO_SHOT_ENCODER).exists()
        and campaign.tags.exists()
    )


def _embed_vocabulary(run: Run) -> bool:
    """The most used tags first. Returns whether any are left."""
    campaign = run.job.campaign
    usable = tags_with_use(campaign).filter(blocked=False).order_by("-videos", "pk")
    tags = list(usable.values_list("pk", "name")[:MOST_ZERO_SHOT_TAGS])
    run.progress("Reading the vocabulary")
    previous = campaign.suggesters.filter(kind=Suggester.Kind.ZERO_SHOT).first()
    arrays, left = suggestions.embed_vocabulary(tags, previous)
    _replace(run, Suggester.Kind.ZERO_SHOT, arrays)
    return left > 0


def _replace(run: Run, kind: Suggester.Kind, arrays: suggestions.Arrays | None) -> None:
    name = write_arrays(run.job.campaign_id, "suggestions", arrays) if arrays else None
    with run.commit() as campaign:
        old = campaign.suggesters.filter(kind=kind)
        old_names = list(old.values_list("file", flat=True))
        old.delete()
        if name:
            campaign.suggesters.create(kind=kind, file=name)
    for old_name in old_names:
        storage.delete(old_name)
