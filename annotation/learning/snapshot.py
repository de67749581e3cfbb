"""Everything that a round reads from the database, as it stood at one moment."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import QuerySet
from django.db.models.functions import Coalesce
from numpy.typing import NDArray
from scipy.sparse import csr_array

from annotation import bulk
from annotation.errors import Missing
from annotation.learning import array_cache
from annotation.learning.array_cache import Arrays, cached, digest
from annotation.learning.features import Features
from annotation.models.campaigns import Campaign
from annotation.models.catalogue import Record, Video
from annotation.models.rounds import EvaluationRecord, EvaluationSet, EvaluationVideo
from annotation.models.tags import Tag, VideoTag
from recommender import fields
from recommender.dataset import Records, rows_of

Keys = NDArray[np.int64]

NO_CAPTION = 0
FETCH_ROWS = 50_000


@dataclass(frozen=True)
class Evaluation:
    """The evaluation set. Records and tags are there only once it is frozen."""

    videos: Keys
    weights: NDArray[np.float64]
    tagged: Keys
    """Those that are tagged and not dropped."""
    settled: bool
    records: Records | None
    tags: Keys


@dataclass(frozen=True)
class Snapshot:
    """Keys are primary keys, in rising order. Records hold row numbers; tags are (video, tag) key pairs."""

    campaign: Campaign
    version: str
    video_keys: Keys
    viewer_keys: Keys
    caption_keys: Keys
    caption_words: csr_array
    profiles: csr_array
    log: Records
    tags: Keys
    tag_texts: dict[int, str]
    features: Features
    evaluation: Evaluation

    def holds_erased_viewer(self) -> bool:
        """Ask under the campaign's lock."""
        newest = int(self.viewer_keys.max(initial=0))
        return self.campaign.viewers.filter(pk__lte=newest).count() < len(self.viewer_keys)


def take_snapshot(campaign_id: int) -> Snapshot:
    with bulk.snapshot():
        related = "evaluation_set", "active_round__visual_reduction", "active_round__caption_reduction"
        if (campaign := Campaign.objects.select_related(*related).filter(pk=campaign_id).first()) is None:
            raise Missing("This campaign has been deleted.")
        catalogue = digest(campaign.catalogue_version, campaign.video_count)
        version = digest(catalogue, campaign.records_version, campaign.viewer_count, campaign.record_count)
        videos = cached(campaign, "videos", catalogue, lambda: _read_videos(campaign))
        viewers = cached(campaign, "viewers", version, lambda: _read_viewers(campaign))

        def records(name: str, key: str, rows: QuerySet[Any, Any]) -> Records:
            return Records(
                **cached(campaign, name, key, lambda: _read_records(rows, viewers["keys"], videos["keys"]))
            )

        log = Record.objects.filter(viewer__campaign=campaign).values_list("viewer", "video", "watched")
        frozen = None
        if (held := campaign.evaluation_set) and held.frozen_at:
            rows = EvaluationRecord.objects.filter(evaluation_video__evaluation_set=held)
            key = digest(version, held.pk)
            frozen = records("frozen", key, rows.values_list("viewer", "evaluation_video__video", "watched"))
        evaluation = _read_evaluation(held, frozen)
        in_use = VideoTag.objects.in_use().filter(tag__campaign=campaign)
        return Snapshot(
            campaign=campaign,
            version=version,
            video_keys=videos["keys"],
            viewer_keys=viewers["keys"],
            caption_keys=videos["caption_keys"],
            caption_words=array_cache.sparse_from_arrays(videos),
            profiles=array_cache.sparse_from_arrays(viewers),
            log=records("log", version, log),
            tags=_sorted(_fetch(in_use.values_list("video", "tag"), 2)),
            tag_texts=dict(Tag.objects.filter(campaign=campaign).values_list("pk", "key")),
            features=Features(campaign),
            evaluation=evaluation,
        )


def _read_videos(campaign: Campaign) -> Arrays:
    keys, captions = [], []
    for key, title, description in (
        campaign.videos.order_by("pk").values_list("pk", "title", "description").iterator()
    ):
        keys.append(key)
        captions.append(fields.caption(title, description))
    caption_keys = [fields.stable_key(caption) if caption else NO_CAPTION for caption in captions]
    return {
        "keys": np.array(keys, np.int64),
        "caption_keys": np.array(caption_keys, np.int64),
        **array_cache.sparse_to_arrays(fields.caption_words(captions)),
    }


def _read_viewers(campaign: Campaign) -> Arrays:
    rows = list(campaign.viewers.order_by("pk").values_list("pk", "profile"))
    profiles = fields.profile_view([profile or {} for _, profile in rows])
    return {"keys": np.array([key for key, _ in rows], np.int64), **array_cache.sparse_to_arrays(profiles)}


def _read_records(rows: QuerySet[Any, Any], viewer_keys: Keys, video_keys: Keys) -> Arrays:
    viewer, video, watched = _sorted(_fetch(rows, 3)).T
    return {
        "viewer": rows_of(viewer_keys, viewer).astype(np.int32),
        "video": rows_of(video_keys, video).astype(np.int32),
        "watched": watched.astype(bool),
    }


def _read_evaluation(held: EvaluationSet | None, frozen: Records | None) -> Evaluation:
    members = EvaluationVideo.objects.filter(evaluation_set=held.pk if held else 0).order_by("video_id")
    weights = dict(members.values_list("video", "weight"))
    tagged = members.filter(video__state=Video.State.TAGGED, video__exclusion="")
    # A frozen tag that was merged into another is the same tag under its new name.
    tags = members.filter(frozen_tags__isnull=False).values_list(
        "video", Coalesce("frozen_tags__alias_of", "frozen_tags")
    )
    return Evaluation(
        videos=np.array(list(weights), np.int64),
        weights=np.array(list(weights.values())),
        tagged=np.array(tagged.values_list("video", flat=True), np.int64),
        settled=held is not None and not held.missing().exists(),
        records=frozen,
        tags=_sorted(_fetch(tags, 2)),
    )


def _fetch(rows: QuerySet[Any, Any], width: int) -> Keys:
    chunks = [np.zeros((0, width), np.int64)]
    with connection.cursor() as cursor:
        cursor.execute(*rows.query.sql_with_params())
        while chunk := cursor.fetchmany(FETCH_ROWS):
            chunks.append(np.array(chunk, np.int64))
    return np.concatenate(chunks)


def _sorted(rows: Keys) -> Keys:
    """So that a round does not depend on the order that a database happens to give."""
    return rows[np.lexsort((rows[:, 1], rows[:, 0]))]
