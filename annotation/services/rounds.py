"""A round: retrain, evaluate, score, and replace the queue in one step."""

import time
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotation import bulk, storage
from annotation.errors import Conflict
from annotation.learning import array_cache, texts, training
from annotation.learning.inputs import Inputs
from annotation.learning.snapshot import Snapshot, take_snapshot
from annotation.models.campaigns import Campaign
from annotation.models.jobs import Job
from annotation.models.rounds import EvaluationRecord, EvaluationSet, EvaluationVideo, Round
from annotation.services import analysis, audit, jobs, queue
from annotation.services.job_runner import Run
from annotation.services.locking import locked

KEPT_MODELS = 10
NO_MODEL_FILES = dict.fromkeys(Round.MODEL_FILES, "")
# Jobs that work from the active round's model, the quicker first.
FOLLOWING_JOBS = ("suggestions", "serving")


def run_job(run: Run) -> dict[str, Any]:
    started = time.monotonic()
    run.progress("Reading the campaign")
    snapshot = take_snapshot(run.job.campaign_id)
    if snapshot.evaluation.settled and snapshot.evaluation.records is None:
        _freeze_evaluation(run, snapshot)
        snapshot = take_snapshot(run.job.campaign_id)
    if not len(snapshot.log):
        return {"skipped": "There is nothing to learn from until the campaign has records."}
    campaign = snapshot.campaign

    run.progress("Preparing features")
    captions_left = texts.embed_captions(snapshot, in_round=True)
    inputs = Inputs.for_training(snapshot)
    last_number = campaign.rounds.aggregate(last=Max("number", default=0))["last"]
    current = training.draft_round(inputs, last_number + 1)
    if (unchanged := training.repeats_active_round(current, inputs)) and campaign.active_round:
        current = campaign.active_round
    else:
        run.progress("Training")
        scores = training.learn(current, inputs)
        run.progress("Publishing the queue")
        if not _publish(run, current, scores, snapshot, started):
            return {"skipped": "A viewer was erased meanwhile, so the next round starts again."}

    # The new queue is out. If what follows is cut short, the next attempt finds the round and goes on here.
    if captions_left:
        with run.commit() as campaign:
            jobs.enqueue(campaign, "captions")
    if current.predictions_file and not current.no_tags_file:
        run.progress("Training a model without tags, for comparison")
        _learn_without_tags(run, current, inputs)
    analysis.run_job(run)
    _prune_models(run)
    if unchanged:
        return {"skipped": f"Nothing has changed since round {current.number}, so it stands."}
    return {"round": current.number}


def embed_captions_job(run: Run) -> None:
    """One slice of a large catalogue's captions, so that other jobs get their turn between two."""
    run.progress("Reading titles and descriptions")
    if texts.embed_captions(take_snapshot(run.job.campaign_id)):
        with run.commit() as campaign:
            jobs.enqueue(campaign, "captions")


def go_back(earlier: Round, actor: User | None) -> None:
    """Bring back a round's model and its queue. The next round starts from that model."""
    pruned = Conflict(f"Round {earlier.number}'s model is no longer kept.", code="model_pruned")
    try:
        scores = training.Scores.of(earlier) if earlier.scores_file else None
    except FileNotFoundError:
        scores = None
    if scores is None:
        raise pruned
    with queue.staged_scores(scores.rows()), locked(earlier.campaign_id) as campaign:
        if campaign.jobs.filter(kind="round", state__in=Job.LIVE).exists():
            raise Conflict("A round is on its way. Go back when it has finished.", code="round_running")
        if not campaign.rounds.filter(pk=earlier.pk).exclude(model_file="").exists():
            raise pruned
        queue.publish_scores(campaign, scores.mean_inconsistency)
        _activate(campaign, earlier)
        audit.record(campaign, actor, "round_restored", f"Went back to the model of round {earlier.number}")


def forget_viewer(campaign: Campaign) -> None:
    """Every model holds a vector for each viewer, so all of them go. Call it under the lock."""
    campaign.rounds.update(**NO_MODEL_FILES)
    for name in storage.list_files(f"{storage.campaign_folder(campaign.pk)}/models"):
        transaction.on_commit(partial(storage.delete, name), robust=True)
    transaction.on_commit(partial(array_cache.forget, campaign.pk))
    jobs.enqueue(campaign, "round")


def _publish(run: Run, draft: Round, scores: training.Scores, snapshot: Snapshot, started: float) -> bool:
    with queue.staged_scores(scores.rows()), run.commit() as campaign:
        if not snapshot.holds_erased_viewer():
            queue.publish_scores(campaign, scores.mean_inconsistency)
            draft.seconds, draft.finished_at = time.monotonic() - started, timezone.now()
            draft.save()
            _activate(campaign, draft)
            return True
        jobs.enqueue(campaign, "round")
    for name in filter(None, (draft.model_file, draft.scores_file, draft.predictions_file)):
        storage.delete(name)
    return False


def _learn_without_tags(run: Run, finished: Round, inputs: Inputs) -> None:
    learned = training.learn_without_tags(finished, inputs)
    with run.commit():
        if inputs.snapshot.holds_erased_viewer():
            storage.delete(learned.pop("no_tags_model_file"))
        Round.objects.filter(pk=finished.pk).update(**learned)


def _activate(campaign: Campaign, finished: Round) -> None:
    campaign.active_round = finished
    campaign.save(update_fields=["active_round"])
    for kind in FOLLOWING_JOBS:
        jobs.enqueue(campaign, kind)


def _freeze_evaluation(run: Run, snapshot: Snapshot) -> None:
    records, tagged = training.records_to_freeze(snapshot), set(snapshot.evaluation.tagged.tolist())
    tags = {(video, tag) for video, tag in snapshot.tags.tolist() if video in tagged}
    set_id = snapshot.campaign.evaluation_set_id
    with run.commit():
        if not EvaluationSet.objects.filter(pk=set_id or 0, frozen_at=None).update(frozen_at=timezone.now()):
            return
        members = dict(EvaluationVideo.objects.filter(evaluation_set=set_id).values_list("video", "pk"))
        bulk.insert_rows(
            EvaluationRecord._meta.db_table,
            ["evaluation_video_id", "viewer_id", "watched"],
            ((members[video], viewer, watched) for video, viewer, watched in records),
        )
        bulk.insert_rows(
            EvaluationVideo.frozen_tags.through._meta.db_table,
            ["evaluationvideo_id", "tag_id"],
            ((members[video], tag) for video, tag in tags),
        )


def _prune_models(run: Run) -> None:
    with run.commit() as campaign:
        kept = campaign.rounds.exclude(model_file="").order_by("-number")
        old = [finished for finished in kept[KEPT_MODELS:] if finished.pk != campaign.active_round_id]
        Round.objects.filter(pk__in=[finished.pk for finished in old]).update(**NO_MODEL_FILES)
    for name in filter(None, (getattr(finished, file) for finished in old for file in Round.MODEL_FILES)):
        storage.delete(name)
