"""The documents of one run, which can be read twice: once to survey them and once to write them."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from xxhash import xxh3_128_hexdigest

from senserank.indexer.readers import exports, json_files
from senserank.indexer.readers.input_files import InputFile, input_files_of
from senserank.indexer.readers.records import (
    IMPLIED_ID,
    RECORD_ERRORS,
    ParsedRecord,
    Problem,
    ReadOptions,
    id_from,
    member_named,
    plain_id,
    reason_for,
)
from senserank.indexer.readers.text_stream import open_text
from senserank.mappings.old_values import without_old_values
from senserank.semantics.errors import InputError

PathName = str | os.PathLike[str]
Input = PathName | Iterable[PathName] | Iterable[Mapping[str, Any]]

_IDS_PER_INSERT = 10_000
_INSERT = "INSERT INTO ids VALUES (?, ?)"
_CONTENT_ID_LENGTH = 24  # hexadecimal digits
# For each document whose id is not unique: its position, its id, which occurrence of the id it is,
# and how many there are.
_REPEATS = """
    SELECT rowid, id, row_number() OVER (PARTITION BY id ORDER BY rowid), count(*) OVER same
    FROM ids WHERE id IN (SELECT id FROM ids GROUP BY id HAVING count(*) > 1)
    WINDOW same AS (PARTITION BY id) ORDER BY rowid
"""
_REPEATED_IMPLIED = """
    SELECT id FROM ids WHERE EXISTS (SELECT 1 FROM ids WHERE is_implied)
    GROUP BY id HAVING count(*) > 1 AND max(is_implied) LIMIT 1
"""


@dataclass(slots=True)
class Document:
    """A record with its id settled. `source` has each field's JSON exactly as it was written."""

    place: str  # such as "corpus.jsonl, line 7"
    id: str
    source: dict[str, msgspec.Raw]
    size: int  # in characters
    has_own_id: bool  # or else its id is made from its content
    is_replaced: bool = False  # by a later one with its id
    has_implied_id: bool = False  # from the field `IMPLIED_ID`, which the user has not named
    may_have_twin: bool = False  # the index may have it under an id made from its content


class _DictsFile(InputFile):
    """The temporary JSON Lines file that holds documents which were given as dicts."""

    def records(self, options: ReadOptions) -> Iterator[ParsedRecord | Problem]:
        with open_text(self.path) as stream:
            yield from exports.documents_in(json_files.read_lines(stream, "document "), options)


class Corpus:
    """Reads the documents of some files in order, and finds the ids that are repeated."""

    def __init__(self, sources: list[InputFile], ids: sqlite3.Connection) -> None:
        self.sources, self._ids = sources, ids

    @property
    def is_from_files(self) -> bool:
        """Whether the caller gave paths rather than dicts."""
        return not isinstance(self.sources[0], _DictsFile)

    def survey(self, options: ReadOptions) -> Iterator[Document | Problem]:
        """Yield every document and problem, and note the ids for `documents`.

        Raises InputError at the end if an id that the user has not asked for is repeated.
        """
        self._ids.executescript("DROP TABLE IF EXISTS ids; CREATE TABLE ids (id TEXT, is_implied)")
        ids: list[tuple[str | None, bool]] = []
        for item in self.read(options):
            # A problem gets a row too, so that a row's number is the item's position.
            ids.append(
                (item.id, item.has_implied_id) if isinstance(item, Document) else (None, False)
            )
            if len(ids) == _IDS_PER_INSERT:
                self._ids.executemany(_INSERT, ids)
                ids.clear()
            yield item
        self._ids.executemany(_INSERT, ids)
        if repeated := self._ids.execute(_REPEATED_IMPLIED).fetchone():
            raise InputError(
                f"several documents have the {IMPLIED_ID} {repeated[0]!r}; name a unique field "
                "with --id-field, or give --id-field _id to keep them all"
            )

    def documents(self, options: ReadOptions) -> Iterator[Document | Problem]:
        """Yield every document and problem again after `survey`, with repeated ids resolved.

        Of documents with the same own id, all but the last are marked as replaced. Equal ids made
        from the content get a number. So the order in which documents are written doesn't matter.
        """
        repeats = self._ids.execute(_REPEATS)
        repeat = repeats.fetchone()
        for position, item in enumerate(self.read(options), 1):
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

    def read(
        self, options: ReadOptions, sources: list[InputFile] | None = None
    ) -> Iterator[Document | Problem]:
        """Yield every document and problem, of some `sources` or of all. Ids may be repeated."""
        for source in self.sources if sources is None else sources:
            for record in source.records(options):
                if isinstance(record, Problem):
                    yield record
                    continue
                try:
                    yield _document(record, options)
                except RECORD_ERRORS as error:
                    yield Problem(record.place, reason_for(error), record.members)


def _document(record: ParsedRecord, options: ReadOptions) -> Document:
    """Make a document of a record, with its own id or else one made from its content."""
    source = without_old_values(record.members)  # which an export of an old index has
    key = member_named(source, options.id_name)
    stated = None if key is None else id_from(source[key])
    if key is not None and key.lower() == "_id":
        del source[key]
    implied = implied_id(source) if stated is None and options.id_field is None else None
    own_id = stated or implied
    is_from_column = implied or (stated and options.id_name.lower() == IMPLIED_ID)
    return Document(
        record.place,
        own_id or content_id(source),
        source,
        record.size,
        has_own_id=own_id is not None,
        has_implied_id=implied is not None,
        may_have_twin=bool(is_from_column) or record.has_id_around,
    )


def content_id(source: dict[str, msgspec.Raw]) -> str:
    """Make an id from a document's content, so that loading a file again adds nothing."""
    return xxh3_128_hexdigest(msgspec.json.encode(source))[:_CONTENT_ID_LENGTH]


def implied_id(source: dict[str, msgspec.Raw]) -> str | None:
    """Return what a document has in its field `IMPLIED_ID`, if that can be an id."""
    with suppress(*RECORD_ERRORS):
        key = member_named(source, IMPLIED_ID)
        return (key and plain_id(id_from(source[key]) or "")) or None
    return None


@contextmanager
def open_corpus(given: Input) -> Iterator[Corpus]:
    """Open paths or dicts as a corpus, and check that every file can be read.

    Pipes and dicts are copied to temporary files, since they can be read only once.
    """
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
            yield Corpus([_DictsFile(spooled, "")], ids)
        else:
            paths = [_path(item) for item in chain([first], items)]
            yield Corpus(input_files_of(paths, Path(scratch)), ids)


def _path(item: object) -> Path:
    if not isinstance(item, str | os.PathLike):
        raise InputError(f"give either paths or dicts, not {type(item).__name__}")
    return Path(item)


def _spool(documents: Iterable[Mapping[str, Any]], path: Path) -> Path:
    """Write the documents to `path` as JSON Lines, and return the path."""
    encode = msgspec.json.Encoder(decimal_format="number").encode
    with path.open("wb") as target:
        for number, document in enumerate(documents, 1):
            try:
                target.write(encode(dict(document)) + b"\n")
            except (TypeError, ValueError, RecursionError) as error:
                raise InputError(f"document {number} can't be written as JSON: {error}") from error
    return path
