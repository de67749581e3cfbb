"""Read every file of an import into `Contents`, noting each fault on the way."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from annotation.errors import Invalid
from annotation.models.catalogue import MAX_ID_LENGTH
from annotation.models.tags import MAX_TAG_LENGTH
from annotation.tables import catalogue, cbvrp
from annotation.tables.cells import Cells
from annotation.tables.columns import SPLIT, plain
from annotation.tables.contents import SPLIT_PARTS, Contents, FeatureRows, Index, Pairs
from annotation.tables.features import read_vectors
from annotation.tables.options import Options
from annotation.tables.problems import TableError, quoted
from annotation.tables.reader import InputFile, Progress, open_table, quiet
from annotation.tables.survey import Finding, Survey, survey

NO_TAGS = ["", "(no genres listed)"]
MAX_PROFILE_VALUE_LENGTH = 10_000
UNKNOWN_VIDEO = (
    "is not a known video; add it to the videos table, "
    "or choose to skip or add such videos, in the preview or with --unknown-videos"
)


@dataclass
class Gatherer:
    options: Options = field(default_factory=Options)
    progress: Progress = quiet
    locate: catalogue.Locate = catalogue.beside_table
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
        whole_catalogue = self._files(found, "videos")
        self._media(found, stored_media or {})
        # Without it, every other file would seem to name unknown videos.
        if whole_catalogue:
            for kind in ("features", "viewers", "records", "tags", "splits", "relevance"):
                self._files(found, kind)
        if not contents.problems.count and not any(finding.kind for finding in contents.findings):
            contents.problems.add(_nothing_to_import(contents.findings))
        return contents

    def _files(self, found: Survey, kind: str) -> bool:
        """Returns whether each file of this kind could be read to its end."""
        for file, finding in found:
            if finding.kind == kind and finding.readable:
                try:
                    self._file(file, finding)
                except Invalid as error:
                    finding.readable = False
                    self.contents.problems.add(error.detail)
        return all(finding.readable for _, finding in found if finding.kind == kind)

    def _file(self, file: InputFile, finding: Finding) -> None:
        if finding.kind == "features":
            finding.rows = self._features(file)
            return
        if finding.kind == "relevance":
            finding.rows = self._relevance(file)
            return
        described: list[pa.Table] = []
        read = {
            "videos": lambda cells: described.append(self._videos(cells, file)),
            "records": self._records,
            "tags": lambda cells: self._tags(cells, self._known_videos(cells)),
            "viewers": self._viewers,
            "splits": self._splits,
        }[finding.kind or ""]
        with open_table(file, self.options) as table:
            for cells in table.cells(self.contents.problems, self.progress):
                if finding.kind != "tags" or self.options.tags != "ignore":
                    read(cells)
                finding.rows += len(cells)
            finding.note = "; ".join(filter(None, [finding.note, *table.source.notes]))
        if described:
            catalogue.add_table(self.contents, pa.concat_tables(described), file.name)

    def _videos(self, cells: Cells, file: InputFile) -> pa.Table:
        videos = self.contents.video_ids.encode(cells.ids("video_id"))
        rows = catalogue.video_rows(cells, videos, partial(self.locate, file))
        if self.options.tags != "ignore":
            self._tags(cells, videos)
        return rows

    def _media(self, found: Survey, stored: Mapping[str, str]) -> None:
        media = dict(stored)
        for file, finding in found:
            if finding.kind == "media" and media.setdefault(file.name, str(file.path)) != str(file.path):
                self.contents.problems.add(
                    f"{file.path} and {media[file.name]} would be one video. Import the folder above them."
                )
        if media:
            catalogue.add_media(self.contents, media)
            self.contents.findings.append(Finding("video files", "media", rows=len(media)))

    def _known_videos(self, cells: Cells) -> np.ndarray:
        videos = self.contents.video_ids.encode(
            cells.ids("video_id"), add=self.options.unknown_videos == "add"
        )
        if self.options.unknown_videos == "skip":
            self.contents.unknown_rows += int((cells.good & (videos < 0)).sum())
            cells.good &= videos >= 0
        if len(unknown := np.flatnonzero(cells.good & (videos < 0))):
            at = cells.layout.fields["video_id"]
            cells.refuse(videos < 0, at, self._why_unknown(cells.text(at)[int(unknown[0])].as_py()))
        return videos

    def _why_unknown(self, name: str) -> str:
        """Adding the video, as is otherwise advised, would make a twin of one that is there."""
        bare = name.rpartition(".")[0]
        if bare in self.contents.video_ids.numbers:
            return f"is not a known video, but {quoted(bare)} is: a video's id has no file extension"
        return UNKNOWN_VIDEO

    def _records(self, cells: Cells) -> None:
        viewers, videos = cells.ids("user_id"), self._known_videos(cells)
        watched = _watched(cells, self.options.threshold)
        good = cells.good
        self.contents.records.add(
            self.contents.viewer_ids.encode(viewers.filter(good)), videos[good], watched[good]
        )

    def _tags(self, cells: Cells, videos: np.ndarray) -> None:
        at = cells.layout.fields
        if "tag" in at:
            rows = np.arange(len(cells))
            self._add_tags(cells, at["tag"], videos, self.contents.tags, rows, cells.text(at["tag"]))
        for name, pairs in (("tags", self.contents.tags), ("tag_hints", self.contents.hints)):
            if name in at:
                self._add_tags(cells, at[name], videos, pairs, *cells.lists(at[name]))

    def _add_tags(
        self, cells: Cells, at: int, videos: np.ndarray, pairs: Pairs, rows: np.ndarray, names: pa.Array
    ) -> None:
        long_rows = rows[pc.utf8_length(names).to_numpy() > MAX_TAG_LENGTH]
        cells.refuse(
            np.isin(np.arange(len(cells)), long_rows), at, f"has a tag of over {MAX_TAG_LENGTH} characters"
        )
        good = cells.good[rows] & ~np.asarray(pc.is_in(names, pa.array(NO_TAGS)))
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
                parts = pc.index_in(pc.utf8_lower(cells.text(at)), pa.array(SPLIT_PARTS))
                parts = parts.fill_null(-1).to_numpy().astype(np.int8)
                cells.refuse(parts < 0, at, "is not test, initial or pool")
                split = self.contents.splits.setdefault(int(match[1]), [])
                split.append((videos[cells.good], parts[cells.good]))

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
            f"{cells.source.header[at['watch_time']]}. "
            "Leave one out, in the preview or with --column ignore=NAME."
        )
    if "watched" in at and (threshold is None or not amounts):
        return cells.yes_or_no(at["watched"])
    if not amounts:
        return np.ones(len(cells), bool)
    amount = cells.seconds(at["watch_time"]) if "watch_time" in at else cells.numbers(at["rating"])
    if threshold is not None:
        return np.asarray(amount >= threshold)
    return np.asarray(amount > 0 if "watch_time" in at else np.ones(len(cells), bool))


def _nothing_to_import(findings: list[Finding]) -> str:
    reasons = "".join(f"\n{finding.name}: {finding.note}" for finding in findings[:10])
    return f"There is no table, features or video to import.{reasons}"
