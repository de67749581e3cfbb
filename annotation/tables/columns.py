"""Which of our fields a file's columns are, and so which kind of table it is."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from annotation.tables.problems import TableError

# In order of preference, where a file has several names for one field.
ALIASES = {
    "video_id": "videoid movieid itemid filmid clipid contentid mediaid assetid showid vid video movie item",
    "user_id": "userid viewerid customerid memberid subscriberid profileid accountid visitorid uid user "
    "viewer",
    "title": "title videotitle movietitle name",
    "description": "description overview synopsis summary plot",
    "duration": "duration videoduration length videolength",
    "cost": "cost costusd costeur costgbp taggingcost",
    "path": "path filepath videopath file filename",
    "url": "url videourl mediaurl",
    "tags": "tags genres keywords labels categories genre category",
    "tag": "tag keyword label",
    "tag_hints": "taghints",
    "watched": "watched iswatched iswatch watch clicked click isclick isclicked viewed played seen",
    "rating": "rating stars",
    "watch_time": "watchtime playtime viewtime watchduration playduration secondswatched minuteswatched "
    "watchratio percentwatched playcount plays",
    "features": "features embedding embeddings vector",
}
FIELDS = {
    "videos": (
        "video_id",
        "title",
        "description",
        "duration",
        "cost",
        "path",
        "url",
        "tags",
        "tag",
        "tag_hints",
    ),
    "records": ("user_id", "video_id", "watched", "rating", "watch_time"),
    "tags": ("video_id", "tag", "tags"),
    "viewers": ("user_id",),
    "features": ("video_id", "features"),
    "splits": ("video_id",),
}
FIELD_OF = {alias: name for name, aliases in ALIASES.items() for alias in aliases.split()}
RANK = {alias: rank for rank, alias in enumerate(FIELD_OF)}
SECONDS_IN = (
    dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0)
    | dict.fromkeys(("ms", "millis", "milliseconds"), 0.001)
    | dict.fromkeys(("min", "mins", "minute", "minutes"), 60.0)
    | dict.fromkeys(("h", "hr", "hour", "hours"), 3600.0)
)
# A bare "runtime" is minutes in some catalogues and seconds in others, so it counts only with a unit.
WITH_UNIT = re.compile(
    rf"(?:video)?(duration|length|runtime|watchtime|playtime|viewtime)(?:in)?({'|'.join(SECONDS_IN)})"
)
DIMENSION = re.compile(r"(?:f|x|v|d|e|dim|feat|feature|emb|embedding)?\d+")
NAMES_VIDEOS = re.compile("video|movie|film|clip|item|catalog|content|episode|feature|embedding")
NAMES_VIEWERS = re.compile("viewer|user|profile|member|customer")
NAMES_LOG = re.compile(r"ratings|interactions|views|clicks|watches|watch.?(log|history)")
# Our own reports name videos too, but importing one would set costs, tags or records that nobody meant.
REPORT_COLUMNS = {"inconsistency", "writtenby"}
REPORT_NAMES = re.compile("prediction|recommendation")
SPLIT = re.compile(r"split(\d+)")


def plain(column: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", column).casefold())


def field_of(column: str) -> str | None:
    name = plain(column)
    if match := WITH_UNIT.fullmatch(name):
        return FIELD_OF.get(match[1], "duration")
    return FIELD_OF.get(name)


def seconds_in_unit(column: str) -> float:
    match = WITH_UNIT.fullmatch(plain(column))
    return SECONDS_IN[match[2]] if match else 1.0


def header_score(row: Iterable[str], mapping: Mapping[str, str]) -> int:
    """How many cells of a row are column names that we know; 0 unless one of them names an id."""
    chosen = {plain(column): name for column, name in mapping.items()}
    names = [
        chosen.get(plain(cell)) or ("video_id" if plain(cell) == "id" else field_of(cell)) for cell in row
    ]
    return sum(map(bool, names)) if {"video_id", "user_id"} & set(names) else 0


def stem(name: str) -> str:
    return PurePosixPath(name).name.split(".")[0].casefold()


@dataclass(frozen=True)
class Layout:
    kind: str | None
    fields: dict[str, int]
    """Our field -> the position of its column."""
    others: list[int]
    """The named columns that are no field of this kind and that the user did not leave out."""


def recognise(name: str, header: Sequence[str], mapping: Mapping[str, str], kind: str | None) -> Layout:
    chosen = {plain(column): target for column, target in mapping.items()}
    kept = [at for at, column in enumerate(header) if column and chosen.get(plain(column)) != ""]
    fields = {chosen[plain(header[at])]: at for at in kept if plain(header[at]) in chosen}
    for at in sorted(kept, key=lambda at: RANK.get(plain(header[at]), len(RANK))):
        if plain(header[at]) not in chosen and (known := field_of(header[at])):
            fields.setdefault(known, at)
    kind = kind or (stem(name) if stem(name) in FIELDS else None)
    bare_id = next((at for at in kept if plain(header[at]) == "id" and at not in fields.values()), None)
    if bare_id is not None and (meaning := _meaning_of_id(name, kind, fields)):
        fields.setdefault(meaning, bare_id)
    in_log = kind in (None, "records") and "user_id" in fields
    if in_log and "tag" in fields and plain(header[fields["tag"]]) == "label" and "label" not in chosen:
        fields.setdefault("watched", fields.pop("tag"))
    kind = kind or _infer_kind(name, [header[at] for at in kept], fields)
    if kind:
        fields = {known: at for known, at in fields.items() if known in FIELDS[kind]}
    taken = set(fields.values())
    return Layout(kind, fields, [at for at in kept if at not in taken])


def _meaning_of_id(name: str, kind: str | None, fields: Mapping[str, int]) -> str | None:
    """A column called just "id" could number anything: genres, people, or the rows of a log."""
    if kind:
        return {"viewers": "user_id", "records": None}.get(kind, "video_id")
    if "user_id" in fields or "video_id" in fields:
        return None
    if NAMES_VIEWERS.search(stem(name)):
        return "user_id"
    about_videos = NAMES_VIDEOS.search(stem(name)) or fields.keys() & {"duration", "path", "features"}
    return "video_id" if about_videos else None


def _infer_kind(name: str, header: Sequence[str], fields: Mapping[str, int]) -> str | None:
    has = set(fields)
    outcome = has & {"watched", "rating", "watch_time"}
    if REPORT_COLUMNS & set(map(plain, header)) or (REPORT_NAMES.search(stem(name)) and not outcome):
        return None
    if has & {"video_id", "user_id"} and NAMES_LOG.fullmatch(stem(name)):
        return "records"
    if "video_id" not in has:
        if "user_id" not in has:
            return None
        # A log whose video column has a name of its own must not pass for viewers' profiles.
        return "records" if outcome else "viewers" if NAMES_VIEWERS.search(stem(name)) else None
    if "user_id" in has:
        if re.fullmatch("movies|items|catalog(ue)?|clips|films", stem(name)) and not outcome:
            return "videos"
        return "tags" if "tag" in has and not outcome else "records"
    if has & set(FIELDS["videos"][1:]) - {"tag"}:
        return "videos"
    if "features" in has or sum(bool(DIMENSION.fullmatch(plain(column))) for column in header) > 1:
        return "features"
    if "tag" in has:
        return "tags"
    if any(SPLIT.fullmatch(plain(column)) for column in header):
        return "splits"
    if "watched" in has:
        return "records"
    return "videos" if len(header) == 1 else None


def check_required(name: str, header: Sequence[str], layout: Layout) -> None:
    required = {"records": ["user_id", "video_id"], "viewers": ["user_id"]}.get(
        layout.kind or "", ["video_id"]
    )
    if layout.kind == "tags" and "tags" not in layout.fields:
        required.append("tag")
    for needed in required:
        if needed not in layout.fields:
            raise TableError(
                f"{name}: the column {needed} is missing; the file has "
                f"{', '.join(header[:12]) or 'no columns'}. "
                f"If one of them is it, map it in the preview or with --column {needed}=NAME."
            )
    names = [plain(column) for column in header]
    for at in layout.fields.values():
        if names.count(names[at]) > 1:
            raise TableError(f"{name}: two columns are named {header[at]}. Rename or remove one.")
