"""The input of one run: documents that can be read twice, once to sample and once to write."""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from xxhash import xxh3_128_hexdigest

from senserank.indexer.json_lines import (
    LINE_ERRORS,
    Line,
    Problem,
    id_from,
    member_named,
    open_text,
    read_lines,
    reason_for,
)
from senserank.mappings.fields import OUR_OBJECT, Fields, Source
from senserank.semantics.errors import InputError
from senserank.semantics.profiles import Text

PathName = str | os.PathLike[str]
Input = PathName | Iterable[PathName] | Iterable[Mapping[str, Any]]


@dataclass(frozen=True, slots=True)
class Document:
    place: str
    id: str
    source: Source
    text: Text
    size: int
    has_own_id: bool = True
    repeats_id: bool = False
    conditions: Mapping[str, Any] = field(default_factory=dict)  # for its bulk action


class Corpus:
    def __init__(self, files: list[tuple[Path, str]]) -> None:
        self._files = files  # each with the words that go before a line's number

    @cached_property
    def line_count(self) -> int:
        """At least the number of documents."""
        count = 0
        for path, _ in self._files:
            with open_text(path) as stream:
                block = "\n"
                for block in iter(lambda: stream.read(1 << 20), ""):
                    count += block.count("\n")
                count += not block.endswith("\n")
        return count

    def documents(self, fields: Fields, id_field: str) -> Iterator[Document | Problem]:
        with closing(sqlite3.connect("")) as database:  # it spills to disk, unlike a set
            occurrences = _counter(database)
            for line in self._lines():
                if isinstance(line, Problem):
                    yield line
                    continue
                try:
                    yield _document(line, fields, id_field, occurrences)
                except LINE_ERRORS as error:
                    yield Problem(line.place, reason_for(error))

    def _lines(self) -> Iterator[Line | Problem]:
        for path, label in self._files:
            with open_text(path) as stream:
                yield from read_lines(stream, label)


def _counter(database: sqlite3.Connection) -> Callable[[str], int]:
    database.execute("CREATE TABLE seen (id TEXT PRIMARY KEY, n) WITHOUT ROWID")

    def occurrences(key: str) -> int:
        if database.execute("INSERT OR IGNORE INTO seen VALUES (?, 1)", (key,)).rowcount:
            return 1
        database.execute("UPDATE seen SET n = n + 1 WHERE id = ?", (key,))
        return database.execute("SELECT n FROM seen WHERE id = ?", (key,)).fetchone()[0]

    return occurrences


def _document(
    line: Line, fields: Fields, id_field: str, occurrences: Callable[[str], int]
) -> Document:
    source = line.members
    key = member_named(source, id_field)
    own_id = None if key is None else id_from(source[key])
    if key is not None and key.lower() == "_id":
        del source[key]
    source.pop(OUR_OBJECT, None)
    text = fields.text_of(source)
    if own_id is not None:
        return Document(line.place, own_id, source, text, line.size, True, occurrences(own_id) > 1)
    # Made from the content, so that loading a file again adds nothing.
    digest = xxh3_128_hexdigest(msgspec.json.encode(source))[:24]
    number = occurrences(digest)
    made_id = digest if number == 1 else f"{digest}-{number}"
    return Document(line.place, made_id, source, text, line.size, False)


@contextmanager
def open_corpus(given: Input) -> Iterator[Corpus]:
    """Checks that every file opens. Pipes and mappings are copied to a temporary file."""
    if isinstance(given, Mapping):
        raise InputError("give a list of documents, not one document")
    items: Iterator[Any] = iter([given] if isinstance(given, str | os.PathLike) else given)
    try:
        first = next(items)
    except StopIteration:
        raise InputError("there are no documents to index") from None
    with TemporaryDirectory(prefix="senserank-") as scratch:
        if isinstance(first, Mapping):
            yield Corpus([(_spool(chain([first], items), Path(scratch, "0")), "document ")])
        else:
            paths = [_path(item) for item in chain([first], items)]
            yield Corpus(
                [
                    (_rereadable(path, Path(scratch, str(number))), f"{path}, line ")
                    for number, path in enumerate(paths)
                ]
            )


def _path(item: object) -> Path:
    if not isinstance(item, str | os.PathLike):
        raise InputError(f"give either paths or dicts, not {type(item).__name__}")
    return Path(item)


def _rereadable(path: Path, copy: Path) -> Path:
    with open_text(path) as stream:
        if path.is_file():
            return path.resolve()
        with copy.open("wb") as target:
            shutil.copyfileobj(stream.buffer, target)
    return copy


def _spool(documents: Iterable[Mapping[str, Any]], path: Path) -> Path:
    encode = msgspec.json.Encoder(decimal_format="number").encode
    with path.open("wb") as target:
        for number, document in enumerate(documents, 1):
            try:
                target.write(encode(dict(document)) + b"\n")
            except (TypeError, ValueError, RecursionError) as error:
                raise InputError(f"document {number} can't be written as JSON: {error}") from error
    return path
