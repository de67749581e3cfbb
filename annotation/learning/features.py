"""Reading a campaign's visual features. `feature_writing` changes them."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotation.errors import Invalid
from annotation.learning.feature_files import BlockFiles, read_array
from annotation.models.campaigns import Campaign
from annotation.models.features import READY_MADE, Whitening
from recommender.dataset import Floats
from recommender.reduction import Reduction

NUMBERS_IN_CHUNK = 4_000_000


class Features:
    """The features as they are now. Vectors stay on disk until asked for, by a video's primary key.

    `video_pks` is sorted, and may name videos that have since been deleted. Two `Features` with the same
    `space` hold vectors that can be compared.
    """

    def __init__(self, campaign: Campaign, *, whiten: bool = True) -> None:
        self.blocks = list(campaign.feature_blocks.order_by("-pk"))
        self._files = [BlockFiles(block) for block in self.blocks]
        self.encoder = self.blocks[0].encoder if self.blocks else ""
        self.width = self.blocks[0].width if self.blocks else 0
        self.space = f"{self.encoder}/{self.width}"
        self._whitening = None
        if whiten and self.blocks and (found := Whitening.objects.filter(campaign=campaign).first()):
            self._whitening = Reduction(*(read_array(found.folder, name) for name in ("mean", "projection")))
            self.width, self.space = self._whitening.width, f"{self.encoder}/{found.folder}"

        sizes = [len(files.videos) for files in self._files]
        stored = np.concatenate([np.empty(0, np.int64), *(files.videos for files in self._files)])
        # The first mention is the newest.
        self.video_pks, first = np.unique(stored, return_index=True)
        self.block_of = np.repeat(np.arange(len(sizes)), sizes)[first]
        self._row_of = first - np.cumsum([0, *sizes])[self.block_of]

    def __len__(self) -> int:
        return len(self.video_pks)

    @property
    def has_frames(self) -> bool:
        return self.encoder not in ("", READY_MADE)

    def require_ready_made(self, width: int, source: str) -> None:
        """Vectors of different encoders never mix."""
        if (self.encoder, self.width) != (READY_MADE, width):
            raise Invalid(
                f"{source}: these features are {width:,} wide, and cannot be mixed with the campaign's "
                f"{self.encoder} features, which are {self.width:,} wide. "
                "To discard those, say so in the preview or with --replace-features."
            )

    def has(self, video_pks: ArrayLike) -> NDArray[np.bool_]:
        return np.isin(video_pks, self.video_pks)

    def pooled(self, video_pks: ArrayLike) -> Floats:
        """One row for each video, in the order asked; zeros for a video that has none."""
        wanted = np.asarray(video_pks, np.int64)
        vectors = np.zeros((len(wanted), self.width), np.float32)
        places = np.searchsorted(self.video_pks, wanted)
        found = np.flatnonzero(places < len(self))
        found = found[self.video_pks[places[found]] == wanted[found]]
        blocks = self.block_of[places[found]]
        for block in np.unique(blocks):
            targets = found[blocks == block]
            vectors[targets] = self._whitened(self._files[block].pooled(self._row_of[places[targets]]))
        return vectors

    def chunks(
        self, video_pks: Sequence[int] | NDArray[np.integer] | None = None
    ) -> Iterator[tuple[NDArray[np.int64], Floats]]:
        """Keys and `pooled` rows, about 16 MB at a time: of the videos named, or of all with features."""
        wanted = self.video_pks if video_pks is None else np.asarray(video_pks, np.int64)
        size = NUMBERS_IN_CHUNK // max(self.width, 1)
        for start in range(0, len(wanted), size):
            yield wanted[start : start + size], self.pooled(wanted[start : start + size])

    def frames(self, video_pk: int) -> Floats:
        """A video's frames x width, in order. A ready-made vector counts as one frame."""
        place = np.searchsorted(self.video_pks, video_pk)
        if place == len(self) or self.video_pks[place] != video_pk:
            return np.zeros((0, self.width), np.float32)
        if not self.has_frames:
            return self.pooled([video_pk])
        return self._whitened(self._files[self.block_of[place]].frames(self._row_of[place]))

    def _whitened(self, vectors: Floats) -> Floats:
        return self._whitening.apply(vectors) if self._whitening else vectors
