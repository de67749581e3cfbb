from dataclasses import asdict
from typing import Any

from django.conf import settings
from django.db.models import Count, Max, Sum
from django.http import HttpResponse
from django.shortcuts import render

from annotation.models.campaigns import Campaign, Role
from annotation.models.jobs import Job
from annotation.pages.base import CampaignRequest, campaign_page
from annotation.selectors import media
from annotation.selectors.exports import EXPORTS
from annotation.tables.columns import ALIASES, FIELDS
from annotation.tables.options import Options

LISTED_UPLOADS = 200
LISTED_FILES = 50


@campaign_page(Role.ADMIN)
def data(request: CampaignRequest, campaign: Campaign) -> HttpResponse:
    waiting = campaign.uploads.aggregate(count=Count("*"), size=Sum("size"), last=Max("pk"))
    job = campaign.jobs.filter(kind="import").order_by("-pk").first()
    about_these = job and (job.payload["last_upload"], job.payload["uploads"]) == (
        waiting["last"],
        waiting["count"],
    )
    running = job if job and job.state in Job.LIVE else None
    options = job.payload["options"] if job and about_these else asdict(Options())
    # A refused import has no report of its own, and its mapping must stay on the page to be corrected.
    previews = campaign.jobs.filter(
        kind="import", state=Job.State.DONE, payload__last_upload=waiting["last"] or 0
    )
    preview = previews.order_by("-pk").first() if about_these else None
    report = preview.result if preview else None
    context = {
        "waiting": waiting,
        "uploads": campaign.uploads.order_by("name")[:LISTED_UPLOADS],
        "running": running,
        "failure": job.error if job and about_these and job.state == Job.State.FAILED else "",
        "options": options,
        "preview": report,
        "files": [_with_choices(file, options) for file in _tables_first(report["files"])] if report else [],
        "unmapped": _unmapped_tables(report["files"]) if report else [],
        "imported": job
        if job and not job.payload["dry_run"] and job.result and not waiting["count"]
        else None,
        "kinds": FIELDS,
        "fields": ALIASES,
        "exports": EXPORTS,
        "program": "tagworth" if settings.INSTALLED else "./run",
        "media": media.progress(campaign),
    }
    return render(request, "data/data.html", context)


def _tables_first(files: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(files, key=lambda file: (not file["kind"], not file["header"]))[:LISTED_FILES]


def _unmapped_tables(files: list[dict[str, Any]]) -> list[str]:
    """Unless there is a watch log, any of them may be it."""
    if any(file["kind"] == "records" for file in files):
        return []
    return [file["name"] for file in files if file["header"] and not file["kind"]]


def _with_choices(file: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    chosen = options["columns"].get(file["name"], {})
    columns = [
        {"name": name, "field": file["fields"].get(name), "chosen": chosen.get(name)}
        for name in file["header"]
    ]
    return file | {"columns": columns, "chosen_kind": options["kinds"].get(file["name"])}
