"""What the staged rows would change, and the statements that change it."""

from dataclasses import dataclass, field

from django.db import connection

from annotation.models.campaigns import Campaign
from annotation.services.imports.staging import count, link, run

# An empty cell leaves the stored value alone, and a length measured from the file beats a stated one.
NEW_SOURCE = "(staged.source IS NOT NULL AND staged.source <> stored.source)"
NEW_DURATION = (
    f"CASE WHEN stored.media_state = 'ready' AND NOT {NEW_SOURCE}"
    " THEN COALESCE(stored.duration, staged.duration) ELSE COALESCE(staged.duration, stored.duration) END"
)
VIDEO_DIFFERS = (
    f"(staged.title <> stored.title OR staged.description <> stored.description OR {NEW_SOURCE}"
    f" OR staged.cost <> COALESCE(stored.cost, -1) OR {NEW_DURATION} <> COALESCE(stored.duration, -1))"
)
# CROSS JOIN keeps SQLite to this order, in which each lookup is by key.
RECORDS = (
    "import_records staged CROSS JOIN import_viewers viewer CROSS JOIN import_videos video"
    " WHERE viewer.number = staged.viewer AND video.number = staged.video"
)
STORED_RECORD = "SELECT 1 FROM annotation_record stored WHERE viewer_id = viewer.id AND video_id = video.id"
VIDEO_TAGS = (
    "import_video_tags staged CROSS JOIN import_videos video CROSS JOIN import_tags tag"
    " WHERE video.number = staged.video AND tag.number = staged.tag"
)
GIVEN = f"SELECT video.id, tag.id FROM {VIDEO_TAGS} AND video.id IS NOT NULL AND tag.id IS NOT NULL"
OWN_TAGS = (
    "SELECT 1 FROM annotation_videotag given JOIN annotation_tag tag ON tag.id = given.tag_id"
    " WHERE given.video_id = annotation_video.id AND given.source <> 'hint' AND NOT tag.blocked"
)


@dataclass
class Tally:
    added: int = 0
    changed: int = 0
    unchanged: int = 0

    @classmethod
    def of(cls, total: int, stored: int, changed: int = 0) -> "Tally":
        return cls(total - stored, changed, stored - changed)

    def __bool__(self) -> bool:
        return bool(self.added or self.changed)


@dataclass
class Changes:
    videos: Tally = field(default_factory=Tally)
    viewers: Tally = field(default_factory=Tally)
    records: Tally = field(default_factory=Tally)
    tags: Tally = field(default_factory=Tally)
    features: Tally = field(default_factory=Tally)


def _merged_profile() -> str:
    if connection.vendor == "postgresql":
        return "(COALESCE(stored.profile, '{}') || staged.profile)"
    return "json_patch(COALESCE(stored.profile, '{}'), staged.profile)"


def _profile_differs() -> str:
    stored = "stored.profile" if connection.vendor == "postgresql" else "json(stored.profile)"
    return f"staged.profile IS NOT NULL AND {_merged_profile()} <> COALESCE({stored}, '{{}}')"


def plan(described_videos: int) -> Changes:
    """Only reads, so it runs before the lock is taken."""
    new_videos = count("import_videos WHERE id IS NULL")
    stored_videos = count("import_videos WHERE id IS NOT NULL")
    changed = count(f"import_videos staged JOIN annotation_video stored USING (id) WHERE {VIDEO_DIFFERS}")
    changes = Changes(videos=Tally(new_videos, changed, max(described_videos - new_videos - changed, 0)))
    changes.viewers = Tally.of(
        count("import_viewers"),
        count("import_viewers WHERE id IS NOT NULL"),
        count(f"import_viewers staged JOIN annotation_viewer stored USING (id) WHERE {_profile_differs()}"),
    )
    changes.records, changes.tags = Tally(count("import_records")), Tally(count("import_video_tags"))
    if stored_videos and (changes.viewers.changed or changes.viewers.unchanged):
        changes.records = Tally.of(
            changes.records.added,
            count(f"{RECORDS} AND EXISTS ({STORED_RECORD})"),
            count(f"{RECORDS} AND staged.watched AND EXISTS ({STORED_RECORD} AND NOT stored.watched)"),
        )
    if stored_videos:
        same = "stored.video_id = video.id AND stored.tag_id = tag.id AND stored.source = staged.source"
        stored = count(f"{VIDEO_TAGS} AND EXISTS (SELECT 1 FROM annotation_videotag stored WHERE {same})")
        changes.tags = Tally.of(changes.tags.added, stored)
    return changes


def would_be_left_to_tag(campaign_id: int, *, demote_tags: bool) -> int:
    gets_tags = (
        "SELECT staged.video FROM import_video_tags staged JOIN import_tags tag ON tag.number = staged.tag"
        " LEFT JOIN annotation_tag stored ON stored.id = tag.id"
        " WHERE staged.source = 'imported' AND stored.blocked IS NOT TRUE"
    )
    demoted = f"given.source = 'imported' AND (given.video_id, given.tag_id) IN ({GIVEN})"
    loses_tags = f"NOT EXISTS ({OWN_TAGS} AND NOT ({demoted}))" if demote_tags else "FALSE"
    stored = count(
        "annotation_video WHERE campaign_id = %(campaign)s AND exclusion = '' AND media_state <> 'failed'"
        f" AND (state <> 'tagged' OR {loses_tags})"
        f" AND id NOT IN (SELECT id FROM import_videos WHERE id IS NOT NULL AND number IN ({gets_tags}))",
        campaign=campaign_id,
    )
    new = "import_videos WHERE id IS NULL"
    return stored + count(new) - count(f"{new} AND number IN ({gets_tags})")


def merge(campaign: Campaign, changes: Changes, *, demote_tags: bool) -> None:
    """Call it under the lock. `demote_tags` turns tags imported before into the hints now given."""
    _update_stored()
    _insert_new(campaign)
    link(campaign.pk)
    if changes.records:
        run(
            "INSERT INTO annotation_record (viewer_id, video_id, watched)"
            f" SELECT viewer.id, video.id, watched FROM {RECORDS} ON CONFLICT (viewer_id, video_id)"
            " DO UPDATE SET watched = TRUE WHERE excluded.watched AND NOT annotation_record.watched"
        )
    if changes.tags.added or changes.tags.unchanged:
        _merge_tags(demote_tags)


def _update_stored() -> None:
    # Importing a file again is how a user retries one that failed.
    retry = f"({NEW_SOURCE} OR (staged.source IS NOT NULL AND stored.media_state = 'failed'))"
    run(
        "UPDATE annotation_video AS stored SET title = COALESCE(staged.title, stored.title),"
        " description = COALESCE(staged.description, stored.description),"
        f" duration = {NEW_DURATION}, cost = COALESCE(staged.cost, stored.cost),"
        " source = COALESCE(staged.source, stored.source),"
        f" media_state = CASE WHEN {retry} THEN 'pending' ELSE stored.media_state END,"
        f" media_error = CASE WHEN {retry} THEN '' ELSE stored.media_error END"
        f" FROM import_videos staged WHERE stored.id = staged.id AND ({VIDEO_DIFFERS} OR {retry})"
    )
    run(
        f"UPDATE annotation_viewer AS stored SET profile = {_merged_profile()}"
        f" FROM import_viewers staged WHERE stored.id = staged.id AND {_profile_differs()}"
    )


def _insert_new(campaign: Campaign) -> None:
    new = "WHERE id IS NULL ORDER BY number ON CONFLICT DO NOTHING"
    # Frequency, worth and priority start as they are at a price of 1, which spares rewriting each row.
    run(
        "INSERT INTO annotation_video (campaign_id, external_id, title, description, duration, cost, source,"
        " media_state, frequency, worth, priority)"
        " SELECT %(campaign)s, external_id, COALESCE(title, ''), COALESCE(description, ''), duration, cost,"
        " COALESCE(source, ''), CASE WHEN source IS NULL THEN 'none' ELSE 'pending' END,"
        f" frequency, frequency * %(mean)s, frequency * %(mean)s FROM import_videos {new}",
        campaign=campaign.pk,
        mean=float(campaign.mean_inconsistency),
    )
    run(
        "INSERT INTO annotation_viewer (campaign_id, external_id, profile)"
        f" SELECT %(campaign)s, external_id, profile FROM import_viewers {new}",
        campaign=campaign.pk,
    )
    run(
        "INSERT INTO annotation_tag (campaign_id, key, name)"
        f" SELECT %(campaign)s, key, name FROM import_tags {new}",
        campaign=campaign.pk,
    )


def _merge_tags(demote: bool) -> None:
    run(
        "INSERT INTO annotation_videotag (video_id, tag_id, source)"
        f" SELECT video.id, tag.id, staged.source FROM {VIDEO_TAGS} ON CONFLICT DO NOTHING"
    )
    staged = "id IN (SELECT id FROM import_videos)"
    if not demote:
        run(
            "UPDATE annotation_video SET state = 'tagged'"
            f" WHERE state <> 'tagged' AND {staged} AND EXISTS ({OWN_TAGS})"
        )
    elif count(f"annotation_video WHERE state = 'tagged' AND {staged}") and run(
        f"DELETE FROM annotation_videotag WHERE source = 'imported' AND (video_id, tag_id) IN ({GIVEN})"
    ):
        run(
            "UPDATE annotation_video SET state = 'open'"
            f" WHERE state = 'tagged' AND {staged} AND NOT EXISTS ({OWN_TAGS})"
        )
