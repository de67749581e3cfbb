"""Keeping a machine's caches from outliving what they were made from, which another machine may delete."""

from contextlib import AbstractContextManager

from annotation import storage
from annotation.learning import array_cache
from annotation.models.campaigns import Campaign
from annotation.services.repeating import repeating

TIDY_SECONDS = 300


def kept_tidy() -> AbstractContextManager[None]:
    return repeating(tidy, TIDY_SECONDS, "tidy this machine's caches")


def tidy() -> None:
    storage.delete_abandoned_scratch()
    storage.forget_deleted_files()
    cached = array_cache.cached_campaigns()
    for campaign_id in cached - set(Campaign.objects.values_list("pk", flat=True)):
        array_cache.forget(campaign_id)
