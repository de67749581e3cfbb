"""A snapshot as the recommender's `Dataset`, with the evaluation videos kept apart."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from annotation.learning.array_cache import Arrays, cached, digest
from annotation.learning.snapshot import Keys, Snapshot, take_snapshot
from annotation.learning.texts import TextVectors, tag_vectors
from annotation.learning.views import Vectors, View, VisualVectors, current_reduction, reduced_view
from annotation.models.rounds import TextBlock
from recommender.dataset import Dataset, Mask, Records, Tagging, no_columns, rows_of
from recommender.holdout import Holdout, training_records

SEED = 0


@dataclass(frozen=True)
class Inputs:
    """Each part is made when it is first asked for, and may take a while: never ask inside a transaction."""

    snapshot: Snapshot
    visual: View
    captions: View
    text_encoder: str

    @classmethod
    def for_training(cls, snapshot: Snapshot) -> Self:
        """With the campaign's present encoders, and a new PCA where the old one is outgrown."""
        campaign = snapshot.campaign

        def view(name: str, keys: Keys, vectors: Vectors) -> View:
            return reduced_view(campaign, current_reduction(campaign, name, keys, vectors), keys, vectors)

        visual = view("visual", snapshot.video_keys, VisualVectors(snapshot.features))
        meanings = TextVectors(campaign, TextBlock.Kind.CAPTIONS, campaign.text_encoder)
        return cls(snapshot, visual, view("captions", snapshot.caption_keys, meanings), campaign.text_encoder)

    @classmethod
    def for_active_model(cls, campaign_id: int) -> Self:
        """Today's videos, records and tags, in the columns that the active round's model knows."""
        snapshot = take_snapshot(campaign_id)
        campaign = snapshot.campaign
        if (active := campaign.active_round) is None:
            return cls.for_training(snapshot)
        meanings = TextVectors(campaign, TextBlock.Kind.CAPTIONS, active.text_encoder)
        return cls(
            snapshot,
            reduced_view(
                campaign, active.visual_reduction, snapshot.video_keys, VisualVectors(snapshot.features)
            ),
            reduced_view(campaign, active.caption_reduction, snapshot.caption_keys, meanings),
            active.text_encoder,
        )

    @cached_property
    def held_out(self) -> Mask:
        return np.isin(self.snapshot.video_keys, self.snapshot.evaluation.videos)

    @cached_property
    def untagged_data(self) -> Dataset:
        snapshot = self.snapshot

        def build() -> Arrays:
            records, drawn = training_records(snapshot.log, self.held_out, SEED)
            return {**vars(records), "drawn": np.array([drawn])}

        key = digest(snapshot.version, snapshot.evaluation.videos)
        arrays = dict(cached(snapshot.campaign, "training", key, build))
        return Dataset(
            video_keys=snapshot.video_keys,
            viewer_keys=snapshot.viewer_keys,
            tag_keys=np.zeros(0, np.int64),
            visual=self.visual.values,
            has_visual=self.visual.present,
            captions=self.captions.values,
            caption_words=snapshot.caption_words,
            tags=no_columns(len(snapshot.video_keys)),
            tag_vectors=np.zeros((0, 0), np.float32),
            profiles=snapshot.profiles,
            negatives_drawn=bool(arrays.pop("drawn")[0]),
            records=Records(**arrays),
        )

    @cached_property
    def data(self) -> Dataset:
        """What a model may learn from."""
        return self.untagged_data.with_tags(self.tagging(self.training_tags))

    @cached_property
    def holdout(self) -> Holdout | None:
        """The frozen evaluation set, if there is one."""
        evaluation = self.snapshot.evaluation
        if (records := evaluation.records) is None:
            return None
        weights = evaluation.weights[rows_of(evaluation.videos, self.snapshot.video_keys[records.video])]
        return Holdout(records, self.tagging(evaluation.tags), weights)

    @cached_property
    def training_tags(self) -> Keys:
        tags = self.snapshot.tags
        return tags[~np.isin(tags[:, 0], self.snapshot.evaluation.videos)]

    def tagging(self, pairs: Keys) -> Tagging:
        snapshot, keys = self.snapshot, np.unique(pairs[:, 1])
        names = [snapshot.tag_texts[key] for key in keys.tolist()]
        vectors = tag_vectors(snapshot.campaign, self.text_encoder, names)
        return Tagging(rows_of(snapshot.video_keys, pairs[:, 0]), pairs[:, 1], keys, vectors)
