"""The sidebar: each page of a campaign, and the roles that see it."""

from dataclasses import dataclass
from typing import Any

from django.http import HttpRequest

from annotation.models.campaigns import Member, Role


@dataclass(frozen=True)
class Link:
    url_name: str
    label: str
    icon: str


SECTIONS = {
    "Annotate": [
        (Role.ANNOTATOR, Link("workbench", "Tag videos", "tag")),
        (Role.ANNOTATOR, Link("history", "My work", "history")),
        (Role.REVIEWER, Link("review", "Review", "check-check")),
    ],
    "Analyse": [
        (Role.ANALYST, Link("results", "Results", "chart-line")),
        (Role.ANALYST, Link("rounds", "Rounds", "repeat")),
        (Role.ANALYST, Link("compare", "Compare", "git-compare")),
        (Role.ANALYST, Link("recommendations", "Recommendations", "sparkles")),
    ],
    "Manage": [
        (Role.ADMIN, Link("overview", "Overview", "layout-dashboard")),
        (Role.ADMIN, Link("budget", "Budget and costs", "wallet")),
        (Role.ADMIN, Link("catalogue", "Videos", "film")),
        (Role.ADMIN, Link("data", "Import and export", "database")),
        (Role.ADMIN, Link("vocabulary", "Vocabulary", "tags")),
        (Role.ADMIN, Link("quality", "Quality", "shield-check")),
        (Role.ADMIN, Link("ledger", "Ledger", "receipt")),
        (Role.ADMIN, Link("members", "Members", "users")),
        (Role.ADMIN, Link("jobs", "Jobs", "activity")),
        (Role.ADMIN, Link("webhooks", "Webhooks", "webhook")),
        (Role.ADMIN, Link("settings", "Settings", "settings")),
        (Role.ADMIN, Link("log", "Change log", "scroll-text")),
    ],
}


def sections_for(member: Member) -> dict[str, list[Link]]:
    visible = {
        title: [link for role, link in links if member.has_any(role)] for title, links in SECTIONS.items()
    }
    return {title: links for title, links in visible.items() if links}


def navigation(request: HttpRequest) -> dict[str, Any]:
    theme = request.COOKIES.get("theme")
    context: dict[str, Any] = {"theme": theme if theme in ("light", "dark") else "auto"}
    if member := getattr(request, "member", None):
        context |= {"member": member, "campaign": member.campaign, "sections": sections_for(member)}
    return context
