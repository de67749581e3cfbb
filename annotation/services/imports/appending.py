"""Records from a live log."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from annotation.errors import Invalid
from annotation.models.campaigns import Campaign
from annotation.services import queue
from annotation.services.imports import merging, staging
from annotation.services.locking import locked
from annotation.tables.contents import Contents, Index
from annotation.tables.problems import quoted


def append_records(
    campaign: Campaign, records: Sequence[Mapping[str, Any]], *, skip_unknown: bool = False
) -> tuple[merging.Tally, int]:
    """All or nothing, and safe to repeat. Also gives the number of records skipped for an unknown video."""
    video_ids = [record["video_id"] for record in records]
    known = campaign.videos.filter(external_id__in=set(video_ids)).values_list("external_id", flat=True)
    contents = Contents(video_ids=Index(known))
    videos = contents.video_ids.encode(pa.array(video_ids, pa.string()), add=False)
    kept = videos >= 0
    if not skip_unknown and not kept.all():
        first = int(kept.argmin())
        raise Invalid(
            f"{quoted(video_ids[first])} is not a video of this campaign.",
            code="unknown_video",
            field=f"records.{first}.video_id",
        )
    viewers = pa.array([record["user_id"] for record in records], pa.string()).filter(kept)
    watched = np.array([record["watched"] for record in records], bool)
    contents.records.add(contents.viewer_ids.encode(viewers), videos[kept], watched[kept])
    with staging.staged(contents, campaign.pk):
        changes = merging.plan(0)
        if changes.records:
            with locked(campaign.pk) as campaign:
                merging.merge(campaign, changes, demote_tags=False)
                campaign.bump("records_version")
                queue.recount_records(campaign, staging.stored_videos())
    return changes.records, int((~kept).sum())
