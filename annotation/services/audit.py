from typing import Any

from django.contrib.auth.models import User

from annotation.models.audit import AuditEntry
from annotation.models.campaigns import Campaign


def record(campaign: Campaign, actor: User | None, action: str, summary: str, **details: Any) -> None:
    AuditEntry.objects.create(campaign=campaign, actor=actor, action=action, summary=summary, details=details)
