"""The meaning of tags and captions. Each text is embedded once for a campaign and an encoder."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation import storage
from annotation.errors import Conflict
from annotation.learning.snapshot import NO_CAPTION, Keys, Snapshot
from annotation.learning.views import ABSENT
from annotation.models.campaigns import Campaign
from annotation.models.rounds import TextBlock
from recommender import fields
from recommender.dataset import Floats, rows_of
from recommender.encoders.text import text_encoder
from recommender.encoders.weights import WeightsUnavailable

# Some twenty seconds of a processor's time: the most that a round, or the job behind it, waits at once.
CAPTIONS_AT_ONCE = 4096


class TextVectors:
    """The stored vectors of one kind of text, by the text's `stable_key`."""

    def __init__(self, campaign: Campaign, kind: str, encoder: str) -> None:
        self.campaign, self.kind, self.space = campaign, kind, encoder
        self._files: dict[int, str] = {}
        self._keys = self._blocks = self._positions = np.zeros(0, np.int64)
        self._width = 0
        self._index(campaign.text_blocks.filter(kind=kind, encoder=encoder).order_by("pk"))

    def __len__(self) -> int:
        return len(self._keys)

    def blocks_of(self, keys: Keys) -> Keys:
        return np.append(self._blocks, ABSENT)[rows_of(self._keys, keys)]

    def pooled(self, keys: Keys) -> Floats:
        """A vector for each key; all of them must have one."""
        found = rows_of(self._keys, keys)
        blocks, positions = self._blocks[found], self._positions[found]
        vectors = np.empty((len(keys), self._width), np.float32)
        for block in np.unique(blocks).tolist():
            vectors[blocks == block] = _read(self._files[block])["vector"][positions[blocks == block]]
        return vectors

    def add(self, texts: Iterable[str]) -> None:
        """Embed and store those that have no vector yet."""
        keys = {text: fields.stable_key(text) for text in sorted(set(texts))}
        known = self.blocks_of(np.array(list(keys.values()), np.int64)) != ABSENT
        if not (new := [text for text, has_one in zip(keys, known, strict=True) if not has_one]):
            return
        try:
            vectors = text_encoder(self.space)(new)
        except WeightsUnavailable as error:
            raise Conflict(str(error), code="weights_unavailable") from error
        block = np.empty(len(new), [("key", np.int64), ("vector", np.float16, vectors.shape[1])])
        block["key"], block["vector"] = [keys[text] for text in new], vectors
        name = storage.new_name(self.campaign.pk, "texts", ".v1.npy")
        with storage.writing(name) as path:
            np.save(path, block)
        self._index([self.campaign.text_blocks.create(kind=self.kind, encoder=self.space, file=name)])

    def _index(self, blocks: Iterable[TextBlock]) -> None:
        parts = [(self._keys, self._blocks, self._positions)]
        for block in blocks:
            stored = _read(block.file)
            self._files[block.pk], self._width = block.file, stored["vector"].shape[1]
            parts.append((np.array(stored["key"]), np.full(len(stored), block.pk), np.arange(len(stored))))
        keys, owners, positions = map(np.concatenate, zip(*parts, strict=True))
        self._keys, first = np.unique(keys, return_index=True)
        self._blocks, self._positions = owners[first], positions[first]


def tag_vectors(campaign: Campaign, encoder: str, texts: Sequence[str]) -> Floats:
    vectors = TextVectors(campaign, TextBlock.Kind.TAGS, encoder)
    vectors.add(texts)
    return vectors.pooled(np.array([fields.stable_key(text) for text in texts], np.int64))


def embed_captions(snapshot: Snapshot, *, in_round: bool = False) -> int:
    """Embed one slice of the captions, the most recorded first. Returns how many are left.

    A round waits only for a catalogue's first slice, or for its last.
    """
    campaign = snapshot.campaign
    vectors = TextVectors(campaign, TextBlock.Kind.CAPTIONS, campaign.text_encoder)
    rows = np.flatnonzero(
        (vectors.blocks_of(snapshot.caption_keys) == ABSENT) & (snapshot.caption_keys != NO_CAPTION)
    )
    if not len(rows) or (in_round and len(vectors) and len(rows) > CAPTIONS_AT_ONCE):
        return len(rows)
    frequency = np.bincount(snapshot.log.video, minlength=len(snapshot.video_keys))
    first = snapshot.video_keys[rows[np.argsort(-frequency[rows], kind="stable")[:CAPTIONS_AT_ONCE]]]
    texts = campaign.videos.filter(pk__in=first.tolist()).values_list("title", "description")
    vectors.add(fields.caption(*text) for text in texts)
    return len(rows) - len(first)


def _read(name: str) -> NDArray[Any]:
    return np.load(storage.local_copy(name), mmap_mode="r")
