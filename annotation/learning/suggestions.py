"""Working out tag suggestions in a job, and looking them up in a request."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from annotation.errors import Conflict
from annotation.learning.features import Features
from annotation.learning.inputs import Inputs
from annotation.learning.stored import read_arrays
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import CLAIMABLE, QUEUE_ORDER, Video
from annotation.models.queue import Claim
from annotation.models.tags import Suggester
from recommender import fields, suggestions
from recommender.dataset import rows_of
from recommender.encoders.weights import WeightsUnavailable

Arrays = dict[str, NDArray[Any]]

ZERO_SHOT_ENCODER = "siglip"
# More than are offered, since some may be merged or blocked by then.
KEPT = 16
# The next round comes long before annotators get further down the queue than this.
QUEUE_DEPTH = 10_000
# Some twenty seconds of a processor's time, after which other jobs get their turn.
TAGS_AT_ONCE = 128


def learn(campaign_id: int) -> Arrays | None:
    """Suggestions for the videos that may be claimed before the next round; None if nothing is tagged."""
    inputs = Inputs.for_active_model(campaign_id)
    snapshot, keys = inputs.snapshot, inputs.snapshot.video_keys
    in_hand, coming = _claimable(snapshot.campaign)
    # Evaluation tags must not reach training by way of annotators, nor a known answer its next annotator.
    pairs = np.unique(inputs.training_tags, axis=0)
    if not len(pairs := pairs[~np.isin(pairs[:, 0], in_hand)]):
        return None
    examples, rows = np.unique(pairs[:, 0], return_inverse=True)
    tags, columns = np.unique(pairs[:, 1], return_inverse=True)
    given = csr_array((np.ones(len(pairs), np.float32), (rows, columns)))
    wanted = np.intersect1d([*in_hand, *coming], keys).astype(np.int64)

    used = np.concatenate([examples, wanted])
    at = rows_of(keys, used)
    lengths = dict(snapshot.campaign.videos.exclude(duration=None).values_list("pk", "duration").iterator())
    seconds = np.array([lengths.get(key, np.nan) for key in used.tolist()], np.float32)
    looks = suggestions.Looks.of(
        inputs.visual.values[at], inputs.captions.values[at], snapshot.caption_words[at], seconds
    )
    model = suggestions.Suggester.fit(looks[: len(examples)], given)
    return {
        "videos": wanted,
        "tags": tags[model.suggest(looks[len(examples) :], KEPT)],
        "most_used": tags[model.most_used(KEPT)],
        "examples": np.array([len(examples)]),
    }


def learned_tags(stored: Suggester, video_pk: int) -> tuple[list[int], int]:
    """A video's tags, the likeliest first, and the number of videos that they were learned from."""
    arrays = _cached(stored.file)
    row = rows_of(arrays["videos"], np.array([video_pk]))[0]
    return (arrays["tags"][row] if row >= 0 else arrays["most_used"]).tolist(), int(arrays["examples"][0])


def embed_vocabulary(tags: list[tuple[int, str]], previous: Suggester | None) -> tuple[Arrays, int]:
    """Vectors for the tags that had one and for a slice of the others, and how many are left. Loads torch."""
    old: Arrays = (
        read_arrays(previous.file) if previous else {"names": np.zeros(0, np.int64), "vectors": np.zeros(0)}
    )
    names = np.array([fields.stable_key(name) for _, name in tags], np.int64)
    found = rows_of(old["names"], names)
    known, missing = np.flatnonzero(found >= 0), np.flatnonzero(found < 0)
    vectors = list(old["vectors"][found[known]])
    if len(new := missing[:TAGS_AT_ONCE]):
        vectors += list(_embed([tags[row][1] for row in new]))
    kept = np.concatenate([known, new])
    pks = np.array([pk for pk, _ in tags], np.int64)
    arrays: Arrays = {"tags": pks[kept], "names": names[kept], "vectors": np.array(vectors, np.float32)}
    return arrays, len(missing) - len(new)


def zero_shot_tags(stored: Suggester, campaign: Campaign, video_pk: int) -> list[int]:
    features, arrays = Features(campaign), _cached(stored.file)
    if features.encoder != ZERO_SHOT_ENCODER or not features.has([video_pk])[0] or not len(arrays["tags"]):
        return []
    fit = arrays["vectors"] @ features.pooled([video_pk])[0]
    return arrays["tags"][np.argsort(-fit)[:KEPT]].tolist()


def _claimable(campaign: Campaign) -> tuple[list[int], list[int]]:
    """Videos that are being tagged or will be again, and those in the queue."""
    queue = campaign.videos.filter(CLAIMABLE).order_by(*QUEUE_ORDER).values_list("pk", flat=True)
    coming = list(queue if campaign.random_share else queue[:QUEUE_DEPTH])
    coming += campaign.videos.filter(media_state=Video.MediaState.PENDING).values_list("pk", flat=True)[
        :QUEUE_DEPTH
    ]
    in_hand = list(campaign.claims.filter(state=Claim.State.OPEN).values_list("video", flat=True))
    for again in ("gold", "wants_overlap") if campaign.overlap_share else ("gold",):
        in_hand += campaign.videos.filter(**{again: True}).values_list("pk", flat=True)
    return in_hand, coming


def _embed(names: list[str]) -> NDArray[np.float32]:
    from recommender.encoders.siglip import embed_tags

    try:
        return embed_tags(names)
    except WeightsUnavailable as error:
        raise Conflict(str(error), code="weights_unavailable") from error


@lru_cache(maxsize=8)
def _cached(name: str) -> Arrays:
    return read_arrays(name)
