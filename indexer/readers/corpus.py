"""The input of one run: documents that can be read twice, once to survey and once to write."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from xxhash import xxh3_128_hexdigest

from senserank.indexer.readers import json_files
from senserank.indexer.readers.input_files import InputFile, ReadOptions, input_files_of
from senserank.indexer.readers.records import (
    RECORD_ERRORS,
    ParsedRecord,
    Problem,
    id_from,
    member_named,
    reason_for,
)
from senserank.indexer.readers.text_stream import open_text
from senserank.mappings.old_values import without_old_values
from senserank.semantics.errors import InputError

PathName = str | os.PathLike[str]
Input = PathName | Iterable[PathName] | Iterable[Mapping[str, Any]]

_IDS_PER_INSERT = 10_000
_REPEATS = """
    SELECT rowid, id, row_number() OVER (PARTITION BY id ORDER BY rowid), count(*) OVER same
    FROM ids WHERE id IN (SELECT id FROM ids GROUP BY id HAVING count(*) > 1)
    WINDOW same AS (PARTITION BY id) ORDER BY rowid
"""


@dataclass(slots=True)
class Document:
    place: str
    id: str
    source: dict[str, msgspec.Raw]
    size: int
    has_own_id: bool
    is_replaced: bool = False  # by a later one with its id


class _Dicts(InputFile):
    def records(self, wanted: ReadOptions) -> Iterator[ParsedRecord | Problem]:
        with open_text(self.path) as stream:
            yield from json_files.read_lines(stream, "document ")


class Corpus:
    def __init__(self, sources: list[InputFile], ids: sqlite3.Connection) -> None:
        self.sources, self._ids = sources, ids

    @property
    def is_from_files(self) -> bool:
        return not isinstance(self.sources[0], _Dicts)

    def survey(self, wanted: ReadOptions) -> Iterator[Document | Problem]:
        """The first reading, which notes the ids. Repeats are not marked yet."""
        self._ids.executescript("DROP TABLE IF EXISTS ids; CREATE TABLE ids (id TEXT)")
        ids: list[tuple[str | None]] = []
        for item in chain(self.read(wanted), [None]):
            if item is None or len(ids) == _IDS_PER_INSERT:
                self._ids.executemany("INSERT INTO ids VALUES (?)", ids)
                ids.clear()
            if item is not None:
                ids.append((item.id if isinstance(item, Document) else None,))
                yield item

    def documents(self, wanted: ReadOptions) -> Iterator[Document | Problem]:
        """After a survey. Just one document has each id, so the order of writing can't matter."""
        repeats = self._ids.execute(_REPEATS)
        repeat = repeats.fetchone()
        for position, item in enumerate(self.read(wanted), 1):
            if repeat and repeat[0] == position:
                _, key, occurrence, total = repeat
                if not isinstance(item, Document) or item.id != key:
                    raise InputError(f"{item.place}: the file changed while it was being read")
                if item.has_own_id:
                    item.is_replaced = occurrence < total
                elif occurrence > 1:
                    item.id = f"{key}-{occurrence}"
                repeat = repeats.fetchone()
            yield item

    def read(self, wanted: ReadOptions) -> Iterator[Document | Problem]:
        for source in self.sources:
            for record in source.records(wanted):
                if isinstance(record, Problem):
                    yield record
                    continue
                try:
                    yield _document(record, wanted.id_field)
                except RECORD_ERRORS as error:
                    yield Problem(record.place, reason_for(error), record.members)


def _document(record: ParsedRecord, id_field: str) -> Document:
    source = without_old_values(record.members)  # which an export of an old index has
    key = member_named(source, id_field)
    own_id = None if key is None else id_from(source[key])
    if key is not None and key.lower() == "_id":
        del source[key]
    # Made from the content, so that loading a file again adds nothing.
    chosen = own_id or xxh3_128_hexdigest(msgspec.json.encode(source))[:24]
    return Document(record.place, chosen, source, record.size, own_id is not None)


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
    # Unlike a set, the database spills to disk.
    with TemporaryDirectory(prefix="senserank-") as scratch, closing(sqlite3.connect("")) as ids:
        if isinstance(first, Mapping):
            spooled = _spool(chain([first], items), Path(scratch, "dicts"))
            yield Corpus([_Dicts(spooled, "")], ids)
        else:
            paths = [_path(item) for item in chain([first], items)]
            yield Corpus(input_files_of(paths, Path(scratch)), ids)


def _path(item: object) -> Path:
    if not isinstance(item, str | os.PathLike):
        raise InputError(f"give either paths or dicts, not {type(item).__name__}")
    return Path(item)


def _spool(documents: Iterable[Mapping[str, Any]], path: Path) -> Path:
    encode = msgspec.json.Encoder(decimal_format="number").encode
    with path.open("wb") as target:
        for number, document in enumerate(documents, 1):
            try:
                target.write(encode(dict(document)) + b"\n")
            except (TypeError, ValueError, RecursionError) as error:
                raise InputError(f"document {number} can't be written as JSON: {error}") from error
    return path
