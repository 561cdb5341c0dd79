"""Defines what every reader yields: a record, or a problem in place of one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import msgspec

from senserank.semantics.errors import InputError

MAX_CHARACTERS = 20_000_000  # in one record
IMPLIED_ID = "id"  # the field that gives the ids where none is named
MAX_ID_BYTES = 512  # the engine's limit; past it, it refuses a whole bulk request
TOO_LONG = f"longer than the limit of {MAX_CHARACTERS:,} characters"
# Older releases of msgspec don't derive their errors from ValueError.
RECORD_ERRORS = (ValueError, RecursionError, msgspec.DecodeError)
_AS_TEXT = re.compile(r'="(.*)"')


@dataclass(slots=True)
class ParsedRecord:
    """One JSON object, table row or page, with each field's value as JSON."""

    place: str  # such as "corpus.jsonl, line 7"
    members: dict[str, msgspec.Raw]
    size: int  # in characters
    has_id_around: bool = False  # its `_id` is that of a bulk action or a hit


@dataclass(frozen=True, slots=True)
class Problem:
    """A record that can't be used, and why. The records after it are still read."""

    place: str
    reason: str
    content: str | Mapping[str, object] | None = None  # what was read, or the document
    id: str | None = None
    is_left_out: bool = False  # nothing is wrong, but it is no document

    def __str__(self) -> str:
        return f"{self.place}: {'left out ' * self.is_left_out}{self.reason}"


@dataclass(frozen=True)
class ReadOptions:
    """The fields to look for in the files, and their encoding if the user stated it."""

    fields: Sequence[str]
    id_field: str | None = "_id"  # None takes "_id", or else `IMPLIED_ID`
    encoding: str | None = None

    @property
    def id_name(self) -> str:
        """The field whose id comes first."""
        return self.id_field or "_id"

    def found_in(self, item: ParsedRecord | Problem) -> set[str]:
        """Return those of the text fields and the id field that a record has."""
        members = item.members if isinstance(item, ParsedRecord) else {}
        return {
            name
            for name in (*self.fields, self.id_name)
            if member_named(members, name) or member_named(members, name.partition(".")[0])
        }


def record_of(place: str, values: Mapping[str, str]) -> ParsedRecord | Problem:
    """Make a record of fields that are all text, unless they are too long or badly encoded."""
    size = sum(map(len, values.values()))
    if size > MAX_CHARACTERS:
        return Problem(place, TOO_LONG)
    try:
        "".join(values).encode()  # fails if a name has bytes that could not be decoded
        members = {key: msgspec.Raw(msgspec.json.encode(value)) for key, value in values.items()}
    except UnicodeError as error:
        return Problem(place, reason_for(error), values)
    return ParsedRecord(place, members, size)


def reason_for(error: Exception) -> str:
    """Word an error from reading a record for the user."""
    if isinstance(error, UnicodeError):
        return "not UTF-8 text; save the file as UTF-8, or give `index` its --encoding, as cp1252"
    if isinstance(error, RecursionError):
        return "nested too deeply"
    if isinstance(error, msgspec.DecodeError):
        return f"not one JSON object ({error})"
    return str(error)


def member_named(members: dict[str, msgspec.Raw], name: str) -> str | None:
    """Return the key that spells `name` in any letter case, or None."""
    if name in members:
        return name
    return next((key for key in members if key.lower() == name.lower()), None)


def plain_id(cell: str) -> str:
    """Return an id without padding, and without the ="…" that keeps a spreadsheet's zeros."""
    return _AS_TEXT.sub(r"\1", cell.strip())


def id_from(raw: msgspec.Raw) -> str | None:
    """Turn a JSON value into an id. A number keeps its digits; null and "" give None."""
    value = msgspec.json.decode(raw)
    if value is None or value == "":
        return None
    if isinstance(value, bool | list | dict):
        raise InputError("the id must be a string or a number")
    text = value if isinstance(value, str) else bytes(raw).decode()
    if len(text.encode()) > MAX_ID_BYTES:
        raise InputError(f"the id has {len(text.encode())} bytes; the limit is {MAX_ID_BYTES}")
    return text
