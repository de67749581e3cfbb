"""A catalogue whose tags are all known, and its splits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from recommender import fields
from recommender.dataset import Dataset, Floats, Indices, Mask, Records, Tagging, no_columns
from recommender.encoders.text import DEFAULT_TEXT_ENCODER, text_encoder
from recommender.holdout import Holdout, held_out_records, training_records
from recommender.metrics import Numbers
from recommender.reduction import CAPTION_WIDTH, VISUAL_WIDTH, reduced_view
from recommender.simulation.play import Experiment

TEST_SHARE = 0.3
INITIAL_VIDEOS = 100


@dataclass(frozen=True)
class Corpus:
    catalogue: Dataset
    """Every view but the tags. Its records are the whole log, test videos included."""
    tags: Sequence[Sequence[str]]
    encoder: str = DEFAULT_TEXT_ENCODER
    _vectors: dict[tuple[bool, str], Floats] = field(default_factory=dict, repr=False)

    @classmethod
    def from_columns(
        cls,
        *,
        log: Records,
        tags: Sequence[Sequence[str]],
        profiles: Sequence[Mapping[str, Any]],
        features: NDArray[Any],
        has_features: Mask,
        captions: Sequence[str],
        encoder: str = DEFAULT_TEXT_ENCODER,
    ) -> Self:
        """`profiles` has an entry for each viewer; the others but `log` have one for each video."""
        count = len(tags)
        captioned = np.flatnonzero([bool(caption) for caption in captions])
        meanings = text_encoder(encoder)(list(filter(None, captions))) if len(captioned) else captioned
        present = features if has_features.all() else features[has_features]
        catalogue = Dataset(
            video_keys=np.arange(count),
            viewer_keys=np.arange(len(profiles)),
            tag_keys=np.zeros(0, np.int64),
            visual=reduced_view(present, np.flatnonzero(has_features), count, VISUAL_WIDTH),
            has_visual=has_features,
            captions=reduced_view(meanings, captioned, count, CAPTION_WIDTH),
            caption_words=fields.caption_words(captions),
            tags=no_columns(count),
            tag_vectors=np.zeros((0, 0), np.float32),
            profiles=fields.profile_view(profiles),
            records=log,
        )
        return cls(catalogue, tags, encoder)

    def experiment(self, roles: NDArray[Any], seed: int = 0, costs: Numbers | None = None) -> Experiment:
        """`roles` says `test`, `initial` or `pool` for each video."""
        is_test, log = roles == "test", self.catalogue.records
        records, drawn = training_records(log, is_test, seed)
        return Experiment(
            data=replace(self.catalogue, records=records, negatives_drawn=drawn),
            reveal=self._tagging,
            holdout=Holdout(
                held_out_records(log, is_test, seed), self._tagging(np.flatnonzero(is_test), test=True)
            ),
            initial=np.flatnonzero(roles == "initial"),
            pool=np.flatnonzero(roles == "pool"),
            costs=np.ones(len(roles)) if costs is None else costs,
        )

    def _tagging(self, videos: Indices, test: bool = False) -> Tagging:
        # A vector's last digits depend on the texts embedded beside it. So a tag is embedded only once
        # it is revealed, and the test videos' tags are kept apart.
        names = sorted({tag for video in videos for tag in self.tags[video]})
        if missing := [name for name in names if (test, name) not in self._vectors]:
            vectors = text_encoder(self.encoder)(missing)
            self._vectors.update(
                ((test, name), vector) for name, vector in zip(missing, vectors, strict=True)
            )
        keys = {name: fields.stable_key(name) for name in names}
        return Tagging(
            video=np.repeat(videos, [len(self.tags[video]) for video in videos]),
            tag=np.array([keys[tag] for video in videos for tag in self.tags[video]], np.int64),
            keys=np.array(list(keys.values()), np.int64),
            vectors=np.array([self._vectors[test, name] for name in names], np.float32),
        )


def draw_roles(
    count: int, rng: np.random.Generator, initial: int | None = None, is_test: Mask | None = None
) -> NDArray[np.str_]:
    """A split by lot: 30% test videos unless they are given, and 100 initial or a tenth of the rest."""
    if is_test is None:
        is_test = rng.permutation(count) < round(TEST_SHARE * count)
    roles = np.where(is_test, "test", "pool").astype("U7")
    training = rng.permutation(np.flatnonzero(~is_test))
    roles[training[: min(INITIAL_VIDEOS, len(training) // 10) if initial is None else initial]] = "initial"
    return roles
