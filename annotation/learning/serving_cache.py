"""The serving models that this process holds, each kept in step with its campaign's new videos."""

import threading
from dataclasses import dataclass, field
from functools import lru_cache

from annotation.learning.features import Features
from annotation.learning.serving_model import KeyedIndex
from annotation.models.campaigns import Campaign

HELD_CAMPAIGNS = 8
# The most that one request waits for. After a large import, the following requests take the rest.
VIDEOS_AT_ONCE = 2_000


@dataclass
class _Held:
    lock: threading.Lock = field(default_factory=threading.Lock)
    file: str = ""
    keyed: KeyedIndex | None = None
    in_step_with: tuple[int, ...] = ()


@lru_cache(HELD_CAMPAIGNS)
def _held(campaign_id: int) -> _Held:
    return _Held()


def current_index(campaign: Campaign, file: str, *, whole: bool = False) -> KeyedIndex:
    """With `whole`, it waits for every new video, however many."""
    held, versions = (
        _held(campaign.pk),
        (campaign.catalogue_version, campaign.features_version, campaign.video_count),
    )
    with held.lock:
        if held.keyed is None or held.file != file:
            held.keyed, held.file, held.in_step_with = KeyedIndex.read(file), file, ()
        while held.in_step_with != versions:
            features = Features(campaign)
            outdated = held.keyed.outdated_videos(campaign, features)
            if len(outdated):
                held.keyed = held.keyed.with_videos(campaign, features, outdated[:VIDEOS_AT_ONCE])
            if len(outdated) <= VIDEOS_AT_ONCE:
                held.in_step_with = versions
            elif not whole:
                break
        return held.keyed
