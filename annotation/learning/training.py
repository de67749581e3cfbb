"""The work of a live round, from a snapshot to stored files. `services.rounds` publishes the result."""

import logging
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from annotation.errors import Conflict
from annotation.learning import stored
from annotation.learning.array_cache import digest
from annotation.learning.inputs import SEED, Inputs
from annotation.learning.snapshot import Keys, Snapshot
from annotation.models.campaigns import Campaign
from annotation.models.rounds import Round
from recommender import metrics
from recommender.dataset import Floats
from recommender.holdout import held_out_records
from recommender.models.base import Model
from recommender.round import Diverged, Method, Outcome, run_round, train, value_videos
from recommender.saved import UnreadableArrays

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Scores:
    """What a round found each video to be worth. An inconsistency of NaN means that it has no opinion."""

    video: Keys
    inconsistency: Floats
    worth: Floats
    tagged: np.ndarray

    @classmethod
    def of(cls, finished: Round) -> Self:
        return cls(**stored.read_arrays(finished.scores_file))

    @property
    def mean_inconsistency(self) -> float:
        known = self.inconsistency[~np.isnan(self.inconsistency) & ~self.tagged]
        return float(known.mean()) if known.any() else 1.0

    def rows(self) -> Iterator[tuple[int, float | None, float]]:
        # The queue overrules the worth of a video with no inconsistency, and `random` values those too.
        guessed = np.isnan(self.inconsistency) & (self.worth > 0)
        inconsistency = np.where(guessed, self.mean_inconsistency, self.inconsistency).astype(np.float64)
        known = np.where(np.isnan(inconsistency), np.array(None), inconsistency)
        return zip(self.video.tolist(), known.tolist(), self.worth.tolist(), strict=True)


def records_to_freeze(snapshot: Snapshot) -> list[tuple[int, int, bool]]:
    """(video, viewer, watched) for the evaluation videos that are tagged, drawn negatives included."""
    records = held_out_records(snapshot.log, np.isin(snapshot.video_keys, snapshot.evaluation.tagged), SEED)
    columns = snapshot.video_keys[records.video], snapshot.viewer_keys[records.viewer], records.watched
    return list(zip(*(column.tolist() for column in columns), strict=True))


def draft_round(inputs: Inputs, number: int) -> Round:
    """An unsaved round that says what it is to learn from."""
    snapshot, campaign = inputs.snapshot, inputs.snapshot.campaign
    tags = inputs.training_tags
    views = inputs.visual.version, inputs.captions.version, inputs.text_encoder
    return Round(
        campaign_id=campaign.pk,
        number=number,
        queries=campaign.queries,
        spent=campaign.spent,
        model=campaign.model,
        strategy=campaign.strategy,
        evaluation_set_id=campaign.evaluation_set_id,
        visual_reduction=inputs.visual.stored,
        caption_reduction=inputs.captions.stored,
        text_encoder=inputs.text_encoder,
        data_digest=digest(
            snapshot.version, views, campaign.evaluation_set_id, asdict(method_of(campaign, ""))
        ),
        tags_digest=digest(tags, [snapshot.tag_texts[key] for key in np.unique(tags[:, 1]).tolist()]),
    )


def repeats_active_round(draft: Round, inputs: Inputs) -> bool:
    active = inputs.snapshot.campaign.active_round
    frozen = inputs.snapshot.evaluation.records is not None
    same = _agree(draft, active, "data_digest", "tags_digest", "strategy", "queries", "spent")
    return active is not None and same and bool(active.predictions_file) == frozen


def learn(draft: Round, inputs: Inputs) -> Scores:
    """Train unless the active model has learned all this already; evaluate, score, and fill in `draft`."""
    campaign, data = inputs.snapshot.campaign, inputs.data
    try:
        outcome = _train_and_value(draft, inputs)
    except Diverged as error:
        raise Conflict(str(error), code="diverged") from error
    scores = Scores(data.video_keys, outcome.assessment.inconsistency, outcome.utilities, data.tagged)
    draft.tagged, draft.negatives_drawn = int(data.tagged.sum()), data.negatives_drawn
    draft.v2t_error = outcome.assessment.v2t_error
    _evaluate(draft, inputs, outcome)
    draft.model_file = stored.write_model(campaign.pk, outcome.model)
    draft.scores_file = stored.write_arrays(campaign.pk, "models", vars(scores))
    return scores


def learn_without_tags(finished: Round, inputs: Inputs) -> dict[str, Any]:
    """The round's fields for a model that was trained on everything but tags."""
    campaign, data, holdout = inputs.snapshot.campaign, inputs.untagged_data, inputs.holdout
    assert holdout is not None
    # With a live log every round needs a new one, so it starts from the last like the main model.
    last = campaign.rounds.exclude(no_tags_model_file="").order_by("number").last()
    previous = _warm_start(finished, last, "no_tags_model_file")
    model = train(data, method_of(campaign, campaign.strategy), SEED, 0, previous)
    scores = holdout.predict_untagged(model, data)
    return {
        "no_tags_model_file": stored.write_model(campaign.pk, model),
        "no_tags_file": stored.write_arrays(campaign.pk, "predictions", {"no_tags": scores}),
        "auc_no_tags": metrics.auc(holdout.records.watched, scores, holdout.weights),
    }


def method_of(campaign: Campaign, strategy: str) -> Method:
    return Method(campaign.model, strategy, campaign.model_options)


def _train_and_value(draft: Round, inputs: Inputs) -> Outcome:
    campaign = inputs.snapshot.campaign
    previous = _warm_start(draft, campaign.active_round, "model_file")
    if previous and _agree(draft, campaign.active_round, "data_digest", "tags_digest"):
        return value_videos(previous, inputs.data, campaign.strategy, SEED, draft.number)
    return run_round(inputs.data, method_of(campaign, campaign.strategy), SEED, draft.number, previous)


def _warm_start(draft: Round, earlier: Round | None, file: str) -> Model | None:
    # A model from before the evaluation set was drawn has seen those videos' records.
    same = "evaluation_set_id", "model", "visual_reduction_id", "caption_reduction_id", "text_encoder"
    if earlier is None or not getattr(earlier, file) or not _agree(draft, earlier, *same):
        return None
    try:
        return stored.read_model(getattr(earlier, file))
    except (OSError, UnreadableArrays) as error:
        logger.warning("Training from scratch, as round %s's model cannot be read: %s", earlier.number, error)
        return None


def _evaluate(draft: Round, inputs: Inputs, outcome: Outcome) -> None:
    if (holdout := inputs.holdout) is None:
        return
    records, weights, data = holdout.records, holdout.weights, inputs.data
    lines = {
        "main": holdout.predict(outcome.model, data),
        "tags_hidden": holdout.predict_untagged(outcome.model, data),
        "viewer_bias": holdout.viewer_bias(data),
    }
    quality = metrics.measure(records, lines["main"], weights)
    draft.auc, draft.viewer_auc, draft.log_loss = quality.auc, quality.viewer_auc, quality.log_loss
    draft.auc_tags_hidden = metrics.auc(records.watched, lines["tags_hidden"], weights)
    draft.auc_viewer_bias = metrics.auc(records.watched, lines["viewer_bias"], weights)
    described = {
        "video": data.video_keys[records.video],
        "watched": records.watched,
        "weight": np.asarray(weights, np.float32),
    }
    draft.predictions_file = stored.write_arrays(draft.campaign_id, "predictions", described | lines)
    same_data = Round.objects.filter(campaign=draft.campaign_id, data_digest=draft.data_digest)
    if earlier := same_data.exclude(no_tags_file="").first():
        draft.no_tags_file, draft.auc_no_tags = earlier.no_tags_file, earlier.auc_no_tags


def _agree(draft: Round, other: Round | None, *names: str) -> bool:
    return other is not None and all(getattr(draft, name) == getattr(other, name) for name in names)
