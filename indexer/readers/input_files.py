"""Finds the files that some paths stand for, and reads each with the reader for its format."""

import logging
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from senserank.indexer.readers import exports, json_files, pages, records, tables
from senserank.indexer.readers.records import (
    TOO_LONG,
    ParsedRecord,
    Problem,
    ReadOptions,
    record_of,
)
from senserank.indexer.readers.text_stream import check_utf_8, open_text, rewound
from senserank.indexer.readers.totals import without_totals
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

_HEAD_CHARACTERS = 256 * 1024  # the start of a file, by which its format is told
_ZIP_SIGNATURE = "PK\3\4"  # as of an .xlsx or .docx file
_JSON_START = re.compile(r'[\s\ufeff]*(\[\s*)?\{\s*["}]')
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_JSON_SUFFIXES = (".json", *_LINES_SUFFIXES)
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")


@dataclass(frozen=True)
class InputFile:
    """One file to read. Its name and its first lines tell its format."""

    path: Path  # can be read twice
    name: str  # as the user gave it
    folder: Path | None = None  # the one that the user named, if any
    folder_name: str | None = None  # that a page's id begins with; by default, that of `root`

    @property
    def root(self) -> Path:
        """The folder that the user named, or else the file's own."""
        return self.folder or self._whole_path.parent

    @property
    def may_be_page(self) -> bool:
        """Whether its name is that of a file which is one document."""
        return self.suffix in pages.SUFFIXES

    @property
    def _whole_path(self) -> Path:
        return Path(os.path.abspath(self.name.removesuffix(".gz")))  # noqa: PTH100 (links stay)

    @property
    def suffix(self) -> str:
        """The lower-case suffix of its name, such as ".csv", ignoring a final ".gz"."""
        return Path(self.name.lower().removesuffix(".gz")).suffix

    def records(self, options: ReadOptions) -> Iterator[ParsedRecord | Problem]:
        """Yield each record of the file, and a problem for each one that can't be read."""
        if self.folder or (self.may_be_page and self.suffix != ".txt"):
            yield self._read_page(options)
            return
        with open_text(self.path, options.encoding) as stream:
            head = stream.read(_HEAD_CHARACTERS)
            stream = rewound(stream)
            if self._is_json(head):
                yield from self._read_json(stream, head, options)
            elif self.suffix != ".txt" or _is_tsv_saved_as_txt(head, options):
                yield from self._read_table(stream, head, options)
            else:
                yield self._read_page(options)

    def _is_json(self, head: str) -> bool:
        """Tell whether the file is JSON or JSON Lines, by its suffix or else by its start."""
        if self.suffix in _JSON_SUFFIXES or not head.strip():
            return True
        if self.suffix in (".txt", *_TABLE_SUFFIXES):
            is_json = json_files.is_json_lines(head) or json_files.spans_lines(head)
            return bool(_JSON_START.match(head)) and (is_json or "\n" not in head)
        return bool(_JSON_START.match(head)) or json_files.is_json_lines(head)

    def _read_json(
        self, stream: TextIO, head: str, options: ReadOptions
    ) -> Iterator[ParsedRecord | Problem]:
        """Read JSON or JSON Lines. A lone object that wraps a list of documents is unwrapped."""
        if json_files.spans_lines(head):
            items = json_files.read_values(stream, self.name)
        else:
            items = json_files.read_lines(stream, f"{self.name}, line ")
        first = list(islice(items, 2))
        is_in_array = head.lstrip("\ufeff \t\n").startswith("[")
        if len(first) == 1 and isinstance(only := first[0], ParsedRecord) and not is_in_array:
            first = exports.unwrapped(only, options, is_a_line=self.suffix in _LINES_SUFFIXES)
        return exports.documents_in(chain(first, items), options)

    def _read_table(
        self, stream: TextIO, head: str, options: ReadOptions
    ) -> Iterator[ParsedRecord | Problem]:
        """Read CSV or TSV. Raises InputError if no row names one of the fields."""
        if "\0" in head.partition("\n")[0] or head.startswith(_ZIP_SIGNATURE):
            raise InputError(
                f"{self.name} is not a text file; give JSON Lines, JSON, CSV, TSV, text, Markdown "
                "or HTML, and --encoding if it is UTF-16 with no byte order mark"
            )
        layout = tables.find_layout(head, [*options.fields, options.id_name])
        if layout is None:
            check_utf_8(head.partition("\n")[0], self.name)
            raise InputError(
                f"{self.name} has no column named {' or '.join(options.fields)}; "
                f"name the text columns with --fields (found: {tables.columns_in(head)})"
            )
        if layout.separator == "\t":
            layout = tables.with_quoting_settled(layout, stream)
            stream = rewound(stream)
        above = tables.lines_above(head, layout, self.name)
        return chain(
            above, without_totals(tables.read_rows(stream, layout, self.name, options.id_name))
        )

    def _read_page(self, options: ReadOptions) -> ParsedRecord | Problem:
        """Read the whole file as one document.

        Its id is its path from the named folder's name on, so moving the folder changes no id.
        """
        is_html = self.suffix in pages.HTML_SUFFIXES
        try:
            with open_text(self.path, options.encoding, is_html=is_html) as stream:
                content = stream.read(records.MAX_CHARACTERS + 1)
        except InputError as error:
            return Problem(self.name, str(error))
        if len(content) > records.MAX_CHARACTERS:
            return Problem(self.name, TOO_LONG)
        if "\0" in content:
            return Problem(self.name, records.reason_for(UnicodeError()))
        path = self._whole_path
        key = Path(self.folder_name or self.root.name, path.relative_to(self.root)).as_posix()
        members = pages.fields_of(content, self.suffix)
        return record_of(
            self.name, {"_id": key} | members | {"title": members["title"] or path.stem}
        )


def _is_tsv_saved_as_txt(head: str, options: ReadOptions) -> bool:
    """Tell whether a .txt file is a table, as a spreadsheet's "Unicode Text" is."""
    layout = tables.find_layout(head, [*options.fields, options.id_name])
    if layout is None or layout.separator != "\t" or len(layout.names) < 2:
        return False
    return layout.header_line == 1 or len({*layout.names} & {*options.fields, options.id_name}) > 1


def input_files_of(paths: Sequence[Path], scratch: Path) -> list[InputFile]:
    """List the files that the paths stand for, and check that each one opens.

    A pipe is copied into the folder `scratch`, since it can be read only once.
    """
    sources = []
    for number, path in enumerate(paths):
        copy = scratch / str(number)
        try:
            if str(path) == "-":
                with copy.open("wb") as target:
                    shutil.copyfileobj(sys.stdin.buffer, target)
                sources.append(InputFile(copy, "standard input"))
            elif path.is_dir():
                sources += _pages_in(path)
            elif path.is_file():
                path.open("rb").close()
                sources.append(InputFile(path.resolve(), str(path)))
            else:
                with path.open("rb") as pipe, copy.open("wb") as target:
                    shutil.copyfileobj(pipe, target)
                sources.append(InputFile(copy, str(path)))
        except OSError as error:
            raise InputError(f"cannot read {error.filename or path}: {error.strerror}") from error
    return sources


def _pages_in(folder: Path) -> list[InputFile]:
    """List the pages under a folder, and warn of the other files."""

    def fail(error: OSError) -> None:
        raise error

    whole = Path(os.path.abspath(folder))  # noqa: PTH100
    found: list[InputFile] = []
    skipped = []
    for parent, folders, files in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        skipped += [Path(parent, name) for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name) for name in sorted(files) if not name.startswith(".")):
            source = InputFile(path, str(path), whole)
            if source.may_be_page and path.is_file():
                found.append(source)
            else:
                skipped.append(path)
    if not found:
        hint = f"; name files such as {skipped[0]} one by one" if skipped else ""
        raise InputError(
            f"the folder {folder} has no text, Markdown, reStructuredText or HTML files{hint}"
        )
    if skipped:
        log.warning(f"Skipped {len(skipped):,} other files or linked folders, such as {skipped[0]}")
    return found
