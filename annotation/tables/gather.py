"""Read every file of an import into `Contents`, noting each fault on the way."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from os.path import normpath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotation.errors import Invalid
from annotation.tables import cbvrp
from annotation.tables.cells import MAX_ID_LENGTH, NO_TAGS, Cells
from annotation.tables.columns import SPLIT, plain
from annotation.tables.contents import VIDEO_FIELDS, Contents, FeatureRows, Index, Pairs
from annotation.tables.features import read_vectors
from annotation.tables.options import Options
from annotation.tables.problems import TableError, quoted
from annotation.tables.reader import InputFile, Progress, open_table, quiet
from annotation.tables.survey import Finding, survey
from annotation.tables.video_files import match_files

MAX_TITLE_LENGTH = 1_000
MAX_DESCRIPTION_LENGTH = 100_000
MAX_SOURCE_LENGTH = 2_000
MAX_TAG_LENGTH = 100
MAX_PROFILE_VALUE_LENGTH = 10_000
LEAST_COST, GREATEST_COST = 0.0001, 1e9
UNKNOWN_VIDEO = "is not a known video; add it to the videos table, or choose --unknown-videos skip or add"

Locate = Callable[[InputFile, str], str | None]
"""The source that a table's `path` cell stands for, or None if it may not be used."""


def beside_table(table: InputFile, path: str) -> str:
    return normpath(table.path.parent / path.replace("\\", "/"))


@dataclass
class Gatherer:
    options: Options = field(default_factory=Options)
    progress: Progress = quiet
    locate: Locate = beside_table
    contents: Contents = field(default_factory=Contents)

    def read(
        self,
        files: Iterable[InputFile],
        media_suffixes: Collection[str] = (),
        stored_media: Mapping[str, str] | None = None,
    ) -> Contents:
        """`stored_media` gives the name and source of videos that are not files on this machine."""
        contents = self.contents
        found = survey(files, self.options, contents.problems, media_suffixes)
        contents.findings = [finding for _, finding in found if finding.kind != "media"]
        media = {file.name: str(file.path) for file, finding in found if finding.kind == "media"}
        if len(media) < sum(finding.kind == "media" for _, finding in found):
            contents.problems.add(
                "Two folders hold a video with the same path. Import the folder above them."
            )
        for kind in ("videos", "media", "features", "viewers", "records", "tags", "splits", "relevance"):
            if kind == "media":
                self._media(media | dict(stored_media or {}))
                continue
            for file, finding in found:
                if finding.kind == kind and finding.readable:
                    try:
                        self._file(file, finding)
                    except Invalid as error:
                        contents.problems.add(str(error))
            if (
                kind == "videos"
                and contents.problems.count
                and any(f.kind == kind for f in contents.findings)
            ):
                break  # Without the whole catalogue, every other file would seem to name unknown videos.
        if not contents.problems.count and not any(finding.kind for finding in contents.findings):
            contents.problems.add(_nothing_to_import(contents.findings))
        return contents

    def _file(self, file: InputFile, finding: Finding) -> None:
        if finding.kind == "features":
            finding.rows = self._features(file)
        elif finding.kind == "relevance":
            finding.rows = self._relevance(file)
        else:
            read = getattr(self, f"_{finding.kind}")
            parts = []
            with open_table(file, self.options) as table:
                for cells in table.cells(self.contents.problems, self.progress):
                    parts.append(read(cells, file) if finding.kind == "videos" else read(cells))
                    finding.rows += len(cells)
            if finding.kind == "videos" and parts:
                self._describe(self._without_conflicts(pa.concat_tables(parts), file.name))

    def _videos(self, cells: Cells, file: InputFile) -> pa.Table:
        at = cells.layout.fields
        videos = self.contents.video_ids.encode(cells.ids("video_id"))
        columns = {"video": videos, "row": cells.block.numbers}
        for name, limit in (("title", MAX_TITLE_LENGTH), ("description", MAX_DESCRIPTION_LENGTH)):
            if name in at:
                columns[name] = _empty_as_null(cells.limited(at[name], limit))
        if "duration" in at:
            seconds = cells.seconds(at["duration"])
            cells.refuse(seconds < 0, at["duration"], "is negative")
            columns["duration"] = pa.array(seconds, mask=~(seconds > 0))
        if "cost" in at:
            cost = cells.numbers(at["cost"])
            outside = (cost < LEAST_COST) | (cost > GREATEST_COST)
            cells.refuse(outside, at["cost"], f"is not a cost from {LEAST_COST} to {GREATEST_COST:,.0f}")
            columns["cost"] = pa.array(cost, from_pandas=True)
        if sources := [self._sources(cells, at[name], file, name) for name in ("path", "url") if name in at]:
            columns["source"] = pc.coalesce(*sources)
        for name, pairs in (("tags", self.contents.tags), ("tag_hints", self.contents.hints)):
            if name in at:
                self._add_tags(cells, at[name], videos, pairs, *cells.lists(at[name]))
        columns |= {name: pa.nulls(len(cells)) for name in VIDEO_FIELDS.names if name not in columns}
        schema = VIDEO_FIELDS.append(pa.field("row", pa.int64()))
        return pa.table(columns).select(schema.names).cast(schema).filter(cells.good)

    def _sources(self, cells: Cells, at: int, file: InputFile, name: str) -> pa.Array:
        sources = [
            cell if not cell or cell.lower().startswith(("http://", "https://")) else None
            for cell in cells.limited(at, MAX_SOURCE_LENGTH).to_pylist()
        ]
        if name == "path":
            paths = cells.text(at).to_pylist()
            sources = [
                self.locate(file, path) if source is None else source
                for source, path in zip(sources, paths, strict=True)
            ]
        complaint = (
            "is not among the uploaded videos" if name == "path" else "is not an http or https address"
        )
        cells.refuse(np.array([source is None for source in sources]), at, complaint)
        return _empty_as_null(pa.array(sources, pa.string()))

    def _without_conflicts(self, rows: pa.Table, name: str) -> pa.Table:
        """A video may be listed twice in one file, but not with two different values."""
        numbers = rows["video"].to_numpy()
        repeated = rows.filter(np.bincount(numbers)[numbers] > 1) if len(rows) else rows
        for column in VIDEO_FIELDS.names[1:]:
            counts = repeated.group_by("video", use_threads=False).aggregate([(column, "count_distinct")])
            clashing = counts.filter(pc.field(f"{column}_count_distinct") > 1)["video"].to_pylist()
            if clashing:
                where = repeated.filter(pc.field("video") == clashing[0])["row"].to_pylist()[:5]
                self.contents.problems.add(
                    f"{name}, rows {', '.join(map(str, where))}, column {column}: video "
                    f"{quoted(self.contents.video_ids.names()[clashing[0]])} is listed with different values.",
                    similar=len(clashing) - 1,
                )
                break
        return rows.drop_columns("row")

    def _describe(self, rows: pa.Table) -> None:
        """Add what a file says about videos; where two files speak of one field, the later wins."""
        rows = pa.concat_tables([self.contents.videos, rows])
        numbers = rows["video"].to_numpy()
        if len(rows) and np.bincount(numbers).max() > 1:
            names = VIDEO_FIELDS.names[1:]
            rows = rows.group_by("video", use_threads=False).aggregate([(name, "last") for name in names])
            rows = rows.select(["video", *(f"{name}_last" for name in names)]).rename_columns(
                VIDEO_FIELDS.names
            )
        self.contents.videos = rows

    def _media(self, media: Mapping[str, str]) -> None:
        if not media:
            return
        contents = self.contents
        claimed = set(contents.videos["source"].drop_null().to_pylist())
        matched = match_files(media, contents.video_ids.numbers, claimed)
        for name in (name for name in matched if len(name) > MAX_ID_LENGTH):
            contents.problems.add(
                f"{name}: its path is the video's id, which has at most {MAX_ID_LENGTH} characters."
            )
        rows = [{"video": contents.video_ids.add(name), "source": source} for name, source in matched.items()]
        self._describe(pa.Table.from_pylist(rows, VIDEO_FIELDS))
        contents.findings.append(Finding("video files", "media", rows=len(media)))

    def _known_videos(self, cells: Cells) -> np.ndarray:
        videos = self.contents.video_ids.encode(
            cells.ids("video_id"), add=self.options.unknown_videos == "add"
        )
        if self.options.unknown_videos == "skip":
            self.contents.unknown_rows += int((cells.good & (videos < 0)).sum())
            cells.good &= videos >= 0
        cells.refuse(videos < 0, cells.layout.fields["video_id"], UNKNOWN_VIDEO)
        return videos

    def _records(self, cells: Cells) -> None:
        viewers, videos = cells.ids("user_id"), self._known_videos(cells)
        watched = _watched(cells, self.options.threshold)
        good = cells.good
        self.contents.records.add(
            self.contents.viewer_ids.encode(viewers.filter(good)), videos[good], watched[good]
        )

    def _tags(self, cells: Cells) -> None:
        if self.options.tags == "ignore":
            return
        at, videos = cells.layout.fields, self._known_videos(cells)
        if "tag" in at:
            names = cells.text(at["tag"])
            rows = np.flatnonzero(pc.invert(pc.is_in(names, pa.array(NO_TAGS))))
            self._add_tags(cells, at["tag"], videos, self.contents.tags, rows, names.take(rows))
        if "tags" in at:
            self._add_tags(cells, at["tags"], videos, self.contents.tags, *cells.lists(at["tags"]))

    def _add_tags(
        self, cells: Cells, at: int, videos: np.ndarray, pairs: Pairs, rows: np.ndarray, names: pa.Array
    ) -> None:
        if self.options.tags == "ignore":
            return
        long_rows = rows[pc.utf8_length(names).to_numpy() > MAX_TAG_LENGTH]
        cells.refuse(
            np.isin(np.arange(len(cells)), long_rows), at, f"has a tag of over {MAX_TAG_LENGTH} characters"
        )
        good = cells.good[rows]
        pairs = self.contents.hints if self.options.tags == "hints" else pairs
        pairs.add(videos[rows[good]], self.contents.tag_names.encode(names.filter(good)))

    def _viewers(self, cells: Cells) -> None:
        viewers = self.contents.viewer_ids.encode(cells.ids("user_id")).tolist()
        profiles = [self.contents.profiles.setdefault(viewer, {}) for viewer in viewers]
        for at in cells.layout.others:
            name = cells.column_name(at)
            for profile, value in zip(
                profiles, cells.limited(at, MAX_PROFILE_VALUE_LENGTH).to_pylist(), strict=True
            ):
                if value:
                    profile[name] = value

    def _splits(self, cells: Cells) -> None:
        videos = self._known_videos(cells)
        for at in cells.layout.others:
            if match := SPLIT.fullmatch(plain(cells.source.header[at])):
                parts = np.array(pc.utf8_lower(cells.text(at)).to_pylist())
                cells.refuse(~np.isin(parts, ("test", "initial", "pool")), at, "is not test, initial or pool")
                split = self.contents.splits.setdefault(int(match[1]), {})
                split.update(zip(videos[cells.good].tolist(), parts[cells.good].tolist(), strict=True))

    def _features(self, file: InputFile) -> int:
        index = self.contents.video_ids
        # With no catalogue yet, the features' ids are the catalogue.
        add = self.options.unknown_videos == "add" or not index
        parts, width = [], 0
        for ids, vectors in read_vectors(file, self.options, self.progress):
            parts.append(self._feature_videos(ids, index, add, file.name))
            width = vectors.shape[1]
        if not parts:
            return 0
        videos = np.concatenate(parts)
        counts = np.bincount(videos[videos >= 0], minlength=1)
        if counts.max() > 1:
            raise TableError(
                f"{file.name}: video {quoted(index.names()[counts.argmax()])} has two rows of features."
            )
        self.contents.unknown_rows += int((videos < 0).sum())
        self.contents.features = FeatureRows(file, videos, width)
        return len(videos)

    def _feature_videos(self, ids: pa.Array, index: Index, add: bool, name: str) -> np.ndarray:
        lengths = pc.utf8_length(ids).to_numpy()
        if not (lengths.min() > 0 and lengths.max() <= MAX_ID_LENGTH):
            raise TableError(f"{name}: each id must have 1 to {MAX_ID_LENGTH} characters.")
        videos = index.encode(ids, add)
        if self.options.unknown_videos != "skip" and (videos < 0).any():
            raise TableError(f"{name}: the id {quoted(ids[int(videos.argmin())])} {UNKNOWN_VIDEO}.")
        return videos

    def _relevance(self, file: InputFile) -> int:
        lists, index = cbvrp.read_relevance(file.path), self.contents.video_ids
        for query, relevant in lists.items():
            for unknown in [name for name in (query, *relevant) if name not in index.numbers]:
                if self.options.unknown_videos == "refuse":
                    raise TableError(
                        f"{file.name}, the row of {quoted(query)}: {quoted(unknown)} {UNKNOWN_VIDEO}."
                    )
                if self.options.unknown_videos == "add":
                    index.add(unknown)
            if query in index.numbers:
                self.contents.relevance[query] = [name for name in relevant if name in index.numbers]
        return len(lists)


def _watched(cells: Cells, threshold: float | None) -> np.ndarray:
    at = cells.layout.fields
    amounts = [name for name in ("rating", "watch_time") if name in at]
    if threshold is not None and len(amounts) > 1:
        raise TableError(
            f"{cells.name}: the threshold could apply to {cells.source.header[at['rating']]} or to "
            f"{cells.source.header[at['watch_time']]}. Leave one out, in the preview or with --column ignore=NAME."
        )
    if "watched" in at and (threshold is None or not amounts):
        return cells.yes_or_no(at["watched"])
    if not amounts:
        return np.ones(len(cells), bool)
    amount = cells.seconds(at["watch_time"]) if "watch_time" in at else cells.numbers(at["rating"])
    if threshold is not None:
        return np.asarray(amount >= threshold)
    return np.asarray(amount > 0 if "watch_time" in at else np.ones(len(cells), bool))


def _empty_as_null(text: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(text, ""), None, text)


def _nothing_to_import(findings: list[Finding]) -> str:
    reasons = "".join(f"\n{finding.name}: {finding.note}" for finding in findings[:10])
    return f"There is no table, features or video to import.{reasons}"
