"""A campaign's data as tables: each is its columns and a lazy stream of rows."""

from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import pyarrow as pa
from django.db.models import Case, Q, QuerySet, When

from annotation.models.budget import LedgerEntry
from annotation.models.campaigns import Campaign, Role
from annotation.models.catalogue import Record, is_address
from annotation.models.money import MONEY_PLACES
from annotation.models.queue import Claim
from annotation.models.tags import Annotation, AnnotationTag, Revision, VideoTag, VideoTagQuerySet
from annotation.selectors.queue import queued_videos
from annotation.tables import label_studio
from annotation.tables.writers import Rows

TEXT, WHOLE, NUMBER, YES_NO = pa.string(), pa.int64(), pa.float64(), pa.bool_()
MONEY, TIME, TEXTS = pa.decimal128(15, MONEY_PLACES), pa.timestamp("us", "UTC"), pa.list_(pa.string())
ROWS_AT_ONCE = 5000

Table = tuple[pa.Schema, Rows]


def _stream(rows: QuerySet[Any], *fields: Any) -> Iterator[tuple[Any, ...]]:
    return rows.values_list(*fields).iterator(ROWS_AT_ONCE)


def _table(rows: QuerySet[Any], **columns: tuple[Any, pa.DataType]) -> Table:
    schema = pa.schema({name: kind for name, (_, kind) in columns.items()})
    return schema, _stream(rows, *(field for field, _ in columns.values()))


def _tags_by_video(campaign: Campaign) -> VideoTagQuerySet:
    return VideoTag.objects.filter(video__campaign=campaign).order_by("video_id")


def _names_by_key(pairs: Iterator[tuple[Any, ...]]) -> Iterator[tuple[Any, list[str]]]:
    return ((key, sorted({name for _, name in group})) for key, group in groupby(pairs, itemgetter(0)))


def videos(
    campaign: Campaign, path_of: Callable[[str, str], str | None] = lambda video_id, source: None
) -> Table:
    """`path_of` says where a video's file is to be found; a download does not reveal the server's paths."""
    hints = _tags_by_video(campaign).filter(source=VideoTag.Source.HINT, tag__blocked=False)
    hints_of = dict(_names_by_key(_stream(hints, "video_id", "tag__name")))
    columns = {"video_id": TEXT, "title": TEXT, "description": TEXT, "duration": NUMBER, "cost": MONEY}
    columns |= {"path": TEXT, "url": TEXT} | ({"tag_hints": TEXTS} if hints_of else {})

    def rows() -> Rows:
        fields = ("pk", "source", "external_id", "title", "description", "duration", "cost")
        for pk, source, *values in _stream(campaign.videos.order_by("pk"), *fields):
            url = source if is_address(source) else None
            path = path_of(values[0], source) if source and not url else None
            yield [*values, path, url, hints_of.get(pk, [])][: len(columns)]

    return pa.schema(columns), rows()


def records(campaign: Campaign) -> Table:
    return _table(
        Record.objects.filter(viewer__campaign=campaign).order_by("viewer_id", "video_id"),
        user_id=("viewer__external_id", TEXT),
        video_id=("video__external_id", TEXT),
        watched=(Case(When(watched=True, then=1), default=0), WHOLE),
    )


def viewers(campaign: Campaign) -> Table:
    everyone = campaign.viewers.order_by("pk")
    fields = sorted({field for (profile,) in _stream(everyone, "profile") for field in profile or ()})
    rows = (
        [name, *((profile or {}).get(field) for field in fields)]
        for name, profile in _stream(everyone, "external_id", "profile")
    )
    return pa.schema([(name, TEXT) for name in ("user_id", *fields)]), rows


def tags(campaign: Campaign) -> Table:
    given = _tags_by_video(campaign).in_use()
    by_video = _names_by_key(_stream(given, "video__external_id", "tag__name"))
    rows = ((video_id, name) for video_id, names in by_video for name in names)
    return pa.schema({"video_id": TEXT, "tag": TEXT}), rows


def annotations(campaign: Campaign) -> Table:
    """One row for each version of an annotation's tags, oldest first."""
    return _table(
        Revision.objects.filter(annotation__campaign=campaign).order_by("annotation_id", "pk"),
        annotation=("annotation_id", WHOLE),
        video_id=("annotation__video__external_id", TEXT),
        annotator=("annotation__annotator__username", TEXT),
        kind=("annotation__claim__kind", TEXT),
        status=("annotation__status", TEXT),
        seconds=("annotation__seconds", NUMBER),
        price=("annotation__claim__price", MONEY),
        tags=("tags", TEXTS),
        written_by=("author__username", TEXT),
        written_at=("created_at", TIME),
    )


def ledger(campaign: Campaign) -> Table:
    return _table(
        LedgerEntry.objects.filter(campaign=campaign).order_by("pk"),
        entry=("pk", WHOLE),
        created_at=("created_at", TIME),
        annotator=("annotator__username", TEXT),
        annotation=("annotation_id", WHOLE),
        video_id=("annotation__video__external_id", TEXT),
        kind=("kind", TEXT),
        queries=("queries", WHOLE),
        amount=("amount", MONEY),
        note=("note", TEXT),
    )


def queue(campaign: Campaign) -> Table:
    schema, rows = _table(
        queued_videos(campaign),
        video_id=("external_id", TEXT),
        title=("title", TEXT),
        evaluation=("held_out", YES_NO),
        pinned=("pinned", YES_NO),
        frequency=("frequency", WHOLE),
        inconsistency=("inconsistency", NUMBER),
        cost=("price", MONEY),
        score=("priority", NUMBER),
    )
    return schema.insert(0, pa.field("rank", WHOLE)), ((rank, *row) for rank, row in enumerate(rows, 1))


def rounds(campaign: Campaign) -> Table:
    columns = {"number": WHOLE, "finished_at": TIME, "queries": WHOLE, "spent": MONEY, "tagged": WHOLE}
    columns |= {"model": TEXT, "strategy": TEXT, "evaluation_set": WHOLE}
    columns |= dict.fromkeys(("auc", "viewer_auc", "log_loss", "v2t_error", "seconds"), NUMBER)
    return pa.schema(columns), _stream(campaign.rounds.order_by("number"), *columns)


def label_studio_tasks(campaign: Campaign) -> Iterator[dict[str, Any]]:
    """A task for each video, with the annotations that its tags come from. Imported tags are one more."""
    opinions = campaign.annotations.exclude(claim__kind=Claim.Kind.GOLD)
    approved = opinions.filter(status__in=Annotation.APPROVED)
    standing = opinions.filter(
        Q(status__in=Annotation.APPROVED) | ~Q(video__in=approved.values("video")),
        status__in=Annotation.IN_USE,
    )
    in_use = AnnotationTag.objects.filter(annotation__in=standing, tag__blocked=False)
    fields = ("annotation__video_id", "annotation_id", "annotation__seconds", "tag__name")
    done: dict[int, list[tuple[list[str], float | None]]] = {}
    for (video, _, seconds), rows in groupby(
        _stream(in_use.order_by("annotation_id"), *fields), lambda row: row[:3]
    ):
        done.setdefault(video, []).append((sorted(row[3] for row in rows), seconds))
    imported = _tags_by_video(campaign).in_use().filter(source=VideoTag.Source.IMPORTED)
    imported_tags = _names_by_key(_stream(imported, "video_id", "tag__name"))
    waiting = next(imported_tags, None)
    described = ("pk", "external_id", "title", "description", "duration", "source")
    for pk, video_id, title, description, duration, source in _stream(
        campaign.videos.order_by("pk"), *described
    ):
        given = done.get(pk, [])
        while waiting and waiting[0] <= pk:
            if waiting[0] == pk:
                given = [*given, (waiting[1], None)]
            waiting = next(imported_tags, None)
        address = source if is_address(source) else video_id
        data = {"video": address, "video_id": video_id, "title": title, "description": description}
        yield label_studio.task(data | {"duration": duration}, given)


class Export(NamedTuple):
    table: Callable[[Campaign], Table]
    role: str
    label: str
    summary: str


EXPORTS = {
    "tags": Export(tags, Role.ANALYST, "Tags", "Every tag that a video has now"),
    "annotations": Export(annotations, Role.ADMIN, "Annotations", "Who tagged what, with every edit"),
    "ledger": Export(ledger, Role.ADMIN, "Ledger", "Every charge and reversal"),
    "queue": Export(queue, Role.ANALYST, "Queue", "The videos left to tag, with their scores"),
    "rounds": Export(rounds, Role.ANALYST, "Rounds", "Queries, spend and AUC of each round"),
    "videos": Export(videos, Role.ADMIN, "Videos", "The catalogue"),
    "records": Export(records, Role.ADMIN, "Records", "Who watched what"),
    "viewers": Export(viewers, Role.ADMIN, "Viewers", "Viewers and their profile fields"),
}
