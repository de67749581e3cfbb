from typing import Any, NoReturn

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotation.models.campaigns import Campaign
from annotation.models.money import money_field
from annotation.models.tags import Annotation


def _refuse_change(*args: Any, **kwargs: Any) -> NoReturn:
    raise TypeError("The ledger is append-only: add a reversing entry.")


class LedgerQuerySet(models.QuerySet["LedgerEntry"]):
    update = delete = _refuse_change


class LedgerEntry(models.Model):
    """Entries go only with their whole campaign. Their sums are its `queries` and `spent`."""

    class Kind(models.TextChoices):
        CHARGE = "charge"
        REVERSAL = "reversal"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="ledger", db_index=False)
    annotation = models.ForeignKey(Annotation, models.RESTRICT, related_name="ledger", db_index=False)
    annotator = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="ledger")
    kind = models.CharField(max_length=10, choices=Kind)
    queries = models.SmallIntegerField()
    amount = money_field()
    note = models.CharField(max_length=300, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = LedgerQuerySet.as_manager()
    delete = _refuse_change

    class Meta:
        constraints = [models.UniqueConstraint(fields=["annotation", "kind"], name="paid_once")]
        indexes = [models.Index(fields=["campaign", "created_at"], name="ledger_by_time")]

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            _refuse_change()
        super().save(*args, **kwargs)
