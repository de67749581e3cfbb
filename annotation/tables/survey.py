"""A first look at the files: which are tables, features and videos, and which are skipped."""

import os
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from annotation.tables.columns import Layout, check_required, plain, stem
from annotation.tables.features import holds_features, is_npz
from annotation.tables.options import EVERY_FILE, Options
from annotation.tables.problems import Problems, TableError
from annotation.tables.reader import InputFile, open_table
from annotation.tables.sources import format_of

SAMPLE_ROWS = 5
SAMPLE_COLUMNS = 40


@dataclass
class Finding:
    """What one file was taken for."""

    name: str
    kind: str | None = None
    """None when it is skipped."""
    note: str = ""
    rows: int = 0
    encoding: str = ""
    header: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)
    """The file's column name -> our field."""
    sample: list[list[str]] = field(default_factory=list)
    readable: bool = True


Survey = list[tuple[InputFile, Finding]]


def find_files(paths: Iterable[Path]) -> Iterator[InputFile]:
    """Each file once, without hidden files and the lock files of open spreadsheets."""
    paths = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 - a link keeps its own name
    for path in paths:
        if not path.exists():
            raise TableError(f"{path}: no such file or folder.")
    found: dict[Path, InputFile] = {}
    for root in filter(Path.is_dir, paths):
        for folder, folders, names in os.walk(root):
            folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
            for name in sorted(name for name in names if not name.startswith((".", "~$"))):
                path = Path(folder, name)
                found.setdefault(path, InputFile(_text(path.relative_to(root).as_posix()), path))
    for path in filter(Path.is_file, paths):
        found[path] = InputFile(found[path].name if path in found else _text(path.name), path, alone=True)
    return iter(found.values())


def _text(name: str) -> str:
    return unicodedata.normalize("NFC", os.fsencode(name).decode(errors="replace"))


def is_table(name: str) -> bool:
    return bool(format_of(name)) or is_npz(name)


def survey(
    files: Iterable[InputFile], options: Options, problems: Problems, media_suffixes: Collection[str] = ()
) -> Survey:
    findings = []
    for file in files:
        finding = Finding(file.name)
        try:
            _look(file, options, finding, media_suffixes)
        except TableError as error:
            # Folders hold JSON that is no table, such as settings.
            if file.name.lower().endswith(".json") and not file.alone and not finding.kind:
                finding.note = "not a table"
            else:
                finding.readable = False
                problems.add(str(error))
        findings.append((file, finding))
    _keep_one_set_of_features(findings, problems)
    _check_options_were_used(findings, options, problems)
    return findings


def _look(file: InputFile, options: Options, finding: Finding, media_suffixes: Collection[str]) -> None:
    chosen = options.kinds.get(file.name)
    if chosen == "skip":
        finding.note = "left out"
    elif file.name.lower().endswith(".info.json") and not file.alone:
        finding.note = "a downloader's notes on one video"
    elif Path(file.name).suffix.lower() in media_suffixes:
        finding.kind = "media"
    elif is_npz(file.name):
        named = file.alone or stem(file.name) == "features"
        if named or (zipfile.is_zipfile(file.path) and holds_features(file.path)):
            finding.kind = "features"
        else:
            finding.note = "has no array named features"
    elif format_of(file.name) == "delimited" and stem(file.name).startswith("relevance") and not chosen:
        finding.kind = "relevance"
    elif format_of(file.name):
        _look_at_table(file, options, finding)
    else:
        finding.note = "not a table, features or a video"


def _look_at_table(file: InputFile, options: Options, finding: Finding) -> None:
    with open_table(file, options) as table:
        header, layout = table.source.header, table.layout
        finding.kind, finding.encoding, finding.header = (
            layout.kind,
            table.source.encoding,
            header[:SAMPLE_COLUMNS],
        )
        finding.fields = {header[at]: name for name, at in layout.fields.items()}
        finding.note = _note(header, layout)
        try:
            if cells := next(table.cells(Problems()), None):
                cells.block.columns = [column[:SAMPLE_ROWS] for column in cells.block.columns]
                columns = [cells.text(at).to_pylist() for at in range(len(finding.header))]
                finding.sample = [[cell[:80] for cell in row] for row in zip(*columns, strict=True)]
        except TableError:
            pass  # A skipped file may be anything, and the faults of the others are met when they are read.
        if layout.kind:
            check_required(file.name, header, layout)


def _note(header: list[str], layout: Layout) -> str:
    if not layout.kind:
        return f"its columns ({', '.join(header[:12])}) are not those of a known table"
    if layout.kind == "splits":
        return "checked, but used only by simulate and relevance"
    notes = []
    if layout.kind in ("videos", "records", "tags") and layout.others:
        notes.append("columns not used: " + ", ".join(header[at] for at in layout.others[:12]))
    if layout.kind == "records" and not layout.fields.keys() & {"watched", "rating", "watch_time"}:
        notes.append("every row counts as a watch")
    return "; ".join(notes)


def _keep_one_set_of_features(findings: Survey, problems: Problems) -> None:
    """Vectors of different encoders never mix: a file named on its own wins, then `features.*`."""
    sets = [(file, finding) for file, finding in findings if finding.kind == "features"]
    rank = {file: (file.alone, stem(file.name) == "features", is_npz(file.name)) for file, _ in sets}
    best = [file.name for file in rank if rank[file] == max(rank.values())]
    if len(best) > 1:
        problems.add(f"{' and '.join(best)} each hold features. Name the one to use on its own.")
    for file, finding in sets:
        if file.name != best[0]:
            finding.kind, finding.note = None, f"the features in {best[0]} are used instead"


def _check_options_were_used(findings: Survey, options: Options, problems: Problems) -> None:
    names = {file.name for file, _ in findings} | {EVERY_FILE}
    for name in sorted((set(options.columns) | set(options.kinds)) - names):
        problems.add(f"An option names the file {name}, which is not part of this import.")
    present = {plain(column) for _, finding in findings for column in (*finding.header, *finding.fields)}
    for column, target in options.columns.get(EVERY_FILE, {}).items():
        if target and plain(column) not in present:
            problems.add(f"No table has the column {column}, which was to be taken as {target}.")
    used = {name for _, finding in findings if finding.kind == "records" for name in finding.fields.values()}
    if options.threshold is not None and not used & {"rating", "watch_time"}:
        problems.add("A threshold was given, but no table of records has a rating or watch time column.")
