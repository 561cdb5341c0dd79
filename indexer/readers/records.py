"""What every reader yields: records, and problems that cost only themselves."""

from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from senserank.semantics.errors import InputError

MAX_CHARACTERS = 20_000_000  # in one record
MAX_ID_BYTES = 512  # the engine's limit; past it, it refuses a whole bulk request
TOO_LONG = f"longer than the limit of {MAX_CHARACTERS:,} characters"
# Older releases of msgspec don't derive their errors from ValueError.
RECORD_ERRORS = (ValueError, RecursionError, msgspec.DecodeError)


@dataclass(slots=True)
class ParsedRecord:
    place: str  # such as "corpus.jsonl, line 7"
    members: dict[str, msgspec.Raw]
    size: int


@dataclass(frozen=True, slots=True)
class Problem:
    place: str
    reason: str
    content: str | Mapping[str, object] | None = None  # what was read, or the document
    id: str | None = None

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


def record_of(place: str, values: Mapping[str, str]) -> ParsedRecord | Problem:
    size = sum(map(len, values.values()))
    if size > MAX_CHARACTERS:
        return Problem(place, TOO_LONG)
    try:
        "".join(values).encode()
        members = {key: msgspec.Raw(msgspec.json.encode(value)) for key, value in values.items()}
    except UnicodeError as error:
        return Problem(place, reason_for(error), values)
    return ParsedRecord(place, members, size)


def reason_for(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "not UTF-8 text; save the file as UTF-8, or give `index` its --encoding, as cp1252"
    if isinstance(error, RecursionError):
        return "nested too deeply"
    if isinstance(error, msgspec.DecodeError):
        return f"not one JSON object ({error})"
    return str(error)


def member_named(members: dict[str, msgspec.Raw], name: str) -> str | None:
    """The key that is `name`, in any letter case."""
    if name in members:
        return name
    return next((key for key in members if key.lower() == name.lower()), None)


def id_from(raw: msgspec.Raw) -> str | None:
    """A number keeps its digits. Null and "" are no id."""
    value = msgspec.json.decode(raw)
    if value is None or value == "":
        return None
    if isinstance(value, bool | list | dict):
        raise InputError("the id must be a string or a number")
    text = value if isinstance(value, str) else bytes(raw).decode()
    if len(text.encode()) > MAX_ID_BYTES:
        raise InputError(f"the id has {len(text.encode())} bytes; the limit is {MAX_ID_BYTES}")
    return text
