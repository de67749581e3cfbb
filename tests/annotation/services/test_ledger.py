"""Whatever happens, in any order, the ledger balances and the budget holds."""

import random
from collections import Counter
from datetime import timedelta
from decimal import Decimal
from unittest.mock import patch

import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.errors import Refusal
from annotation.models.budget import LedgerEntry
from annotation.models.campaigns import Campaign
from annotation.models.queue import Claim
from annotation.models.tags import Annotation
from annotation.selectors.ledger import entries, payouts
from annotation.services import annotations, campaigns, catalogue, claims, payments, reviews
from annotation.services.locking import locked
from tests.support.factories import make_campaign, make_member, tag_next

STEPS = 75
LENGTHS = [7, 30, None, 61.5, 200, 12, 600, 45, 3, 90, None, 20]
# How often each is chosen, against the others.
ACTIONS = {
    "claim": 12,
    "submit": 12,
    "submit_after_expiry": 2,
    "let_time_pass": 3,
    "release": 1,
    "reject": 3,
    "reverse": 1,
    "pay_late": 12,
    "change_rates": 2,
    "give_own_cost": 1,
    "top_up": 2,
    "set_budget": 1,
}


def amounts(most):
    """Enough for a few videos: with less, nearly every step is a refusal."""
    return st.decimals(2, most, places=4)


limits = st.fixed_dictionaries(
    {"max_queries": st.none() | st.integers(3, 10), "max_spend": amounts(8) | st.none()},
    optional={
        "daily_max_queries": st.integers(2, 6),
        "daily_max_spend": amounts(8),
        "annotator_max_queries": st.integers(2, 5),
        "annotator_max_spend": amounts(8),
        "overlap_share": st.just(0.5),
    },
)


class Books:
    """A campaign that is acted on at random, beside a record of its own of what it should have paid."""

    def __init__(self, chance, limits, seen):
        self.chance, self.seen, self.now = chance, seen, timezone.now()
        self.campaign = make_campaign([1] * len(LENGTHS), LENGTHS, cost_per_video="0.7", **limits)
        self.admin = make_member(self.campaign, "admin")
        self.annotators = [make_member(self.campaign) for _ in range(3)]
        self.limits = {"max_queries": limits["max_queries"], "max_spend": limits["max_spend"]}
        self.claims, self.quoted, self.annotations = [], {}, {}
        self.paid, self.reversed = {}, set()

    def step(self):
        (action,) = self.chance.choices(list(ACTIONS), ACTIONS.values())
        try:
            getattr(self, action)()
            self.seen[action] += 1
        except Refusal as refusal:
            self.seen[refusal.code] += 1
        except LookupError:
            return
        self.check()

    def amount(self, most):
        return Decimal(self.chance.randint(1, most * 10_000)) / 10_000

    def any_annotation(self):
        return self.chance.choice(list(self.annotations.values()))

    def claim(self):
        claim = claims.claim_next(self.chance.choice(self.annotators))
        self.claims.append(claim)
        self.quoted.setdefault(claim.pk, claim.price)

    def submit(self):
        """A recent claim, be it open, expired, released or submitted already."""
        claim = self.chance.choice(self.claims[-4:])
        was_open = Claim.objects.get(pk=claim.pk).state == Claim.State.OPEN
        annotation, created = annotations.submit(claim, [self.chance.choice(["cat", "dog"])])
        assert created == (claim.pk not in self.annotations)
        self.annotations[claim.pk] = annotation
        late = annotation.status == Annotation.Status.LATE
        assert not (was_open and late)
        if created and not late:
            self.paid[claim.pk] = self.now.date()
        if created and not was_open:
            self.seen["late and unpaid" if late else "late and paid"] += 1

    def submit_after_expiry(self):
        self.now += timedelta(minutes=11)
        with locked(self.campaign.pk) as campaign:
            claims.expire_overdue(campaign)
        self.submit()

    def let_time_pass(self):
        self.now += self.chance.choice([timedelta(minutes=6), timedelta(minutes=11), timedelta(days=1)])
        if self.chance.random() < 0.5:
            with locked(self.campaign.pk) as campaign:
                claims.expire_overdue(campaign)

    def release(self):
        catalogue.release(self.campaign, self.chance.choice(self.claims).pk, None)

    def reject(self):
        reviews.reject(self.any_annotation(), self.admin)

    def reverse(self):
        annotation = self.any_annotation()
        payments.reverse(annotation, "A mistake", None)
        self.reversed.add(annotation.claim_id)

    def pay_late(self):
        annotation = self.chance.choice([a for pk, a in self.annotations.items() if pk not in self.paid])
        payments.pay_late(annotation, None)
        self.paid[annotation.claim_id] = self.now.date()

    def change_rates(self):
        campaigns.configure(
            self.campaign, {"cost_per_video": self.amount(1), "cost_per_minute": self.amount(1)}
        )

    def give_own_cost(self):
        catalogue.change(
            self.campaign, [f"v{self.chance.randrange(len(LENGTHS))}"], None, cost=self.amount(3)
        )

    def top_up(self):
        name, cap, amount = self.chance.choice(
            [("queries", "max_queries", 2), ("money", "max_spend", self.amount(2))]
        )
        campaigns.top_up(self.campaign, None, **{name: amount})
        self.limits[cap] += amount

    def set_budget(self):
        wanted = {"max_queries": self.chance.randrange(12), "max_spend": self.amount(10)}
        campaigns.configure(self.campaign, wanted)
        self.limits = wanted

    def check(self):
        campaign = Campaign.objects.get(pk=self.campaign.pk)
        owed = {pk: self.quoted[pk] for pk in self.paid if pk not in self.reversed}
        lines = list(campaign.ledger.values_list("annotation__claim", "queries", "amount"))
        charges = [(pk, 1, self.quoted[pk]) for pk in self.paid]
        assert sorted(lines) == sorted(charges + [(pk, -1, -self.quoted[pk]) for pk in self.reversed])
        assert (campaign.queries, campaign.spent) == (len(owed), sum(owed.values()))

        held = list(campaign.claims.filter(state=Claim.State.OPEN).values_list("pk", flat=True))
        promised = [*owed, *held]
        self.assert_within(promised, **self.limits)
        today = [pk for pk in owed if self.paid[pk] == self.now.date()]
        self.assert_within(today + held, campaign.daily_max_queries, campaign.daily_max_spend)
        for annotator in self.annotators:
            own = {claim.pk for claim in self.claims if claim.annotator_id == annotator.user_id}
            self.assert_within(
                own & set(promised), campaign.annotator_max_queries, campaign.annotator_max_spend
            )

    def assert_within(self, claim_keys, max_queries, max_spend):
        assert max_queries is None or len(claim_keys) <= max_queries
        assert max_spend is None or sum(self.quoted[pk] for pk in claim_keys) <= max_spend


def test_the_ledger_balances_and_the_budget_holds(db):
    seen = Counter()

    @settings(max_examples=15, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.integers(0, 2**32), limits)
    def play(seed, limits):
        with transaction.atomic():
            books = Books(random.Random(seed), limits, seen)
            with patch("django.utils.timezone.now", lambda: books.now), dated_entries(books):
                for _ in range(STEPS):
                    books.step()
            books.campaign.refresh_from_db()
            assert sum(payout.amount for payout in payouts(entries(books.campaign))) == books.campaign.spent
            transaction.set_rollback(True)

    play()
    reached = {
        *ACTIONS,
        "late and paid",
        "late and unpaid",
        "budget_spent",
        "budget_reserved",
        "daily_cap",
        "annotator_cap",
    }
    assert reached <= seen.keys()


def dated_entries(books):
    """The column's default is bound to the real clock."""
    return patch.object(LedgerEntry._meta.get_field("created_at"), "get_default", lambda: books.now)


def test_an_entry_can_be_neither_changed_nor_deleted(db):
    entry = tag_next(make_member(make_campaign())).ledger.get()
    for change in (
        entry.save,
        entry.delete,
        LedgerEntry.objects.all().delete,
        LedgerEntry.objects.all().update,
    ):
        with pytest.raises(TypeError, match="append-only"):
            change()
