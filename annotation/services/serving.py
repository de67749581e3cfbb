"""Keeping the model behind the recommendations fresh, on the background lane."""

import time
from datetime import timedelta
from typing import Any

from django.db.models import Q
from django.utils import timezone

from annotation import storage
from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job
from annotation.models.relevance import MethodComparison, ServingModel
from annotation.services import jobs
from annotation.services.job_runner import Run, work

# A request may still be reading the one before the newest.
KEPT_VERSIONS = 2
HOLDS_ERASED_VIEWER = "erased"
SHORTEST_REST = timedelta(seconds=10)
REST_AFTER_FAILURE = timedelta(minutes=15)
# With a live log the data never stands still; training then takes a tenth of a worker's time at most.
REST_FACTOR = 9


def run_job(run: Run) -> dict[str, Any] | None:
    # Imported late, as the commands that ask for this job need no SciPy.
    from annotation.learning import serving_model
    from annotation.learning.serving_inputs import ServingInputs
    from annotation.learning.snapshot import take_snapshot

    started = time.monotonic()
    run.progress("Reading the campaign")
    inputs = ServingInputs(take_snapshot(run.job.campaign_id))
    campaign = inputs.snapshot.campaign
    if not len(inputs.snapshot.video_keys):
        return None
    last = campaign.serving_models.order_by("version").last()
    if last and (last.data_version, last.tags_digest) == (
        ServingModel.data_version_of(campaign),
        inputs.tags_digest,
    ):
        return {"version": last.version, "unchanged": True}

    run.progress("Training")
    model = serving_model.train(inputs)
    try:
        with run.commit() as campaign:
            model.version, model.seconds = last.version + 1 if last else 1, time.monotonic() - started
            model.created_at = timezone.now()
            model.save()
            if inputs.snapshot.holds_erased_viewer():
                forget_viewer(campaign)
            unwanted = Q(version__lte=model.version - KEPT_VERSIONS) | Q(data_version=HOLDS_ERASED_VIEWER)
            old = campaign.serving_models.filter(unwanted).exclude(pk=model.pk)
            unused = list(old.values_list("file", flat=True))
            old.delete()
    except Exception:
        storage.delete(model.file)
        raise
    for name in unused:
        storage.delete(name)
    return {"version": model.version, "unchanged": False}


def refresh_if_due(campaign: Campaign) -> None:
    """For changes that start no round, such as appended records and newly encoded videos."""
    trained_at = campaign.serving_models.order_by("version").values_list("data_version", flat=True).last()
    if not campaign.video_count or trained_at == ServingModel.data_version_of(campaign):
        return
    # A round asks for this job itself, when it is done.
    if campaign.jobs.filter(kind__in=["round", "serving"], state__in=Job.LIVE).exists():
        return
    last = campaign.jobs.filter(kind="serving").order_by("pk").last()
    if last and last.started_at and last.finished_at:
        least = REST_AFTER_FAILURE if last.state == Job.State.FAILED else SHORTEST_REST
        if timezone.now() < last.finished_at + max(least, REST_FACTOR * (last.finished_at - last.started_at)):
            return
    jobs.enqueue(campaign, "serving")


def forget_viewer(campaign: Campaign) -> None:
    """Under the lock. Recommendations go on, so these models are deleted when the next one is stored."""
    campaign.serving_models.update(data_version=HOLDS_ERASED_VIEWER)
    jobs.enqueue(campaign, "serving")


def train_first_model(campaign: Campaign) -> None:
    """In this process, for a command that must work with no server running."""
    if campaign.video_count and not campaign.serving_models.exists():
        jobs.enqueue(campaign, "serving")
        work(campaign=campaign, kind="serving")


def compare_job(run: Run) -> None:
    from annotation.learning.method_comparison import compare_methods
    from annotation.learning.serving_inputs import ServingInputs
    from annotation.learning.snapshot import take_snapshot

    comparison = compare_methods(ServingInputs(take_snapshot(run.job.campaign_id)), run.progress)
    with run.commit() as campaign:
        MethodComparison.objects.filter(campaign=campaign).delete()
        comparison.save()
