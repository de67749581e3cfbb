"""The serving model with the keys of its rows: training it, storing it, and adding videos to it."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotation.learning.features import Features
from annotation.learning.serving_inputs import SEED, ServingInputs, tag_matrix
from annotation.learning.snapshot import Keys
from annotation.learning.stored import read_arrays, write_arrays
from annotation.learning.views import ABSENT, VisualVectors
from annotation.models.campaigns import Campaign
from annotation.models.relevance import ServingModel
from annotation.models.tags import VideoTag
from recommender import fields
from recommender.dataset import no_columns
from recommender.reduction import Reduction
from recommender.relevance.arrays import row_sizes
from recommender.relevance.base import Content
from recommender.relevance.index import Index
from recommender.relevance.packing import pack, unpack

NO_REDUCTION = Reduction(np.zeros(0, np.float32), np.zeros((0, 0), np.float32))


@dataclass(frozen=True)
class KeyedIndex:
    """All keys are primary keys, in rising order."""

    index: Index
    video_keys: Keys
    viewer_keys: Keys
    tag_keys: Keys
    feature_blocks: Keys
    """For each video, where the features that it was described from are stored."""
    reduction: Reduction
    notes: NDArray[np.uint8]
    """JSON: the features' space, and the bands of numeric profile fields."""

    @classmethod
    def read(cls, name: str) -> Self:
        found: Self = unpack(cls, read_arrays(name))
        return found

    @cached_property
    def noted(self) -> dict[str, Any]:
        return dict(json.loads(self.notes.tobytes()))

    def outdated_videos(self, campaign: Campaign, features: Features) -> Keys:
        """Unwatched videos whose features have come or changed since, and then videos that are new."""
        changed = ~self.index.known & (self._blocks(features, self.video_keys) != self.feature_blocks)
        changed &= features.space == self.noted["space"]
        added = (
            campaign.videos.filter(pk__gt=int(self.video_keys[-1]))
            .order_by("pk")
            .values_list("pk", flat=True)
        )
        return np.concatenate([self.video_keys[changed], np.array(added, np.int64)])

    def with_videos(self, campaign: Campaign, features: Features, keys: Keys) -> Self:
        """`keys` are the first so many of `outdated_videos`."""
        video_keys = np.union1d(self.video_keys, keys)
        rows = np.searchsorted(video_keys, keys)
        blocks = np.resize(self.feature_blocks, len(video_keys))
        blocks[rows] = self._blocks(features, keys)
        visual = np.zeros((len(keys), self.reduction.width), np.float32)
        if (present := blocks[rows] != ABSENT).any() and visual.size:
            visual[present] = self.reduction.apply(features.pooled(keys[present]))

        videos = campaign.videos.filter(pk__in=keys.tolist())
        captions = {
            pk: fields.caption(*texts) for pk, *texts in videos.values_list("pk", "title", "description")
        }
        words = fields.caption_words([captions.get(key, "") for key in keys.tolist()])
        word_columns = len(self.index.audience_map.kernel.word_weights)
        if words.shape[1] != word_columns:  # either these videos or those in training had no words
            words = no_columns(len(keys))
            words.resize(len(keys), word_columns)
        pairs = VideoTag.objects.in_use().filter(video__in=list(captions))
        tags = tag_matrix(
            np.array(pairs.values_list("video", "tag"), np.int64).reshape(-1, 2), keys, self.tag_keys
        )
        index = self.index.with_videos(rows, Content(visual, tags, words))
        return replace(self, index=index, video_keys=video_keys, feature_blocks=blocks)

    def _blocks(self, features: Features, keys: Keys) -> Keys:
        """Features of another encoder mean nothing to this model."""
        comparable = features.space == self.noted["space"]
        return VisualVectors(features).blocks_of(keys) if comparable else np.full(len(keys), ABSENT)


def train(inputs: ServingInputs) -> ServingModel:
    """Stores the model's file, and returns its row, without a version and not yet saved."""
    snapshot, task = inputs.snapshot, inputs.task
    campaign = snapshot.campaign
    index, figures = Index.train(task, snapshot.profiles, np.random.default_rng(SEED))
    profiles = campaign.viewers.filter(profile__isnull=False).values_list("profile", flat=True)
    notes = {"space": snapshot.features.space, "bands": fields.band_edges([own or {} for own in profiles])}
    keyed = KeyedIndex(
        index=index,
        video_keys=snapshot.video_keys,
        viewer_keys=snapshot.viewer_keys,
        tag_keys=inputs.tag_keys,
        feature_blocks=VisualVectors(snapshot.features).blocks_of(snapshot.video_keys),
        reduction=inputs.visual.reduction or NO_REDUCTION,
        notes=np.frombuffer(json.dumps(notes).encode(), np.uint8),
    )
    return ServingModel(
        campaign=campaign,
        file=write_arrays(campaign.pk, "serving", pack(keyed)),
        data_version=ServingModel.data_version_of(campaign),
        tags_digest=inputs.tags_digest,
        videos=len(snapshot.video_keys),
        tagged=int(np.count_nonzero(row_sizes(task.content.tags))),
        watches=task.watches.nnz,
        lists=len(task.queries),
        imported_lists=int(np.count_nonzero(row_sizes(inputs.imported_lists))),
        judged_viewers=figures.get("viewers", 0),
        recall=figures.get("recall"),
        most_popular_recall=figures.get("most_popular"),
    )
