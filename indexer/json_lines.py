"""Reading JSON Lines, for documents and queries alike. A bad line costs only itself."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import msgspec

from senserank.semantics.errors import InputError

MAX_LINE_CHARACTERS = 20_000_000
MAX_ID_BYTES = 512  # the engine's limit; past it, it refuses a whole bulk request
# Older releases of msgspec don't derive their errors from ValueError.
LINE_ERRORS = (ValueError, RecursionError, msgspec.DecodeError)

_decode_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


@dataclass(frozen=True, slots=True)
class Line:
    place: str  # such as "corpus.jsonl, line 7"
    members: dict[str, msgspec.Raw]
    size: int


@dataclass(frozen=True, slots=True)
class Problem:
    place: str
    reason: str

    def __str__(self) -> str:
        return f"{self.place}: {self.reason}"


def open_text(path: Path) -> TextIO:
    """Bytes that aren't UTF-8 are carried along, so that the error can name their line."""
    try:
        return path.open(encoding="utf-8", errors="surrogateescape")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error


def check_utf_8(text: str, place: str) -> None:
    """For text from `open_text`. UTF-16 reads as UTF-8 with a NUL after each letter."""
    if re.search("[\0\udc80-\udcff]", text):
        raise InputError(f"{place}: {reason_for(UnicodeError())}")


def read_lines(stream: TextIO, label: str) -> Iterator[Line | Problem]:
    number = 0
    while text := stream.readline(MAX_LINE_CHARACTERS + 1):
        number += 1
        place = f"{label}{number}"
        if len(text) > MAX_LINE_CHARACTERS and not text.endswith("\n"):
            while text and not text.endswith("\n"):
                text = stream.readline(MAX_LINE_CHARACTERS)
            yield Problem(place, f"longer than {MAX_LINE_CHARACTERS:,} characters")
        elif text := text.removeprefix("\ufeff").strip():  # joined files have one at each seam
            try:
                yield Line(place, _decode_object(text), len(text))
            except LINE_ERRORS as error:
                yield Problem(place, reason_for(error))


def reason_for(error: Exception) -> str:
    if isinstance(error, UnicodeError):
        return "not UTF-8 text; save the file as UTF-8, uncompressed"
    if isinstance(error, RecursionError):
        return "nested too deeply"
    if isinstance(error, msgspec.DecodeError):
        return f"not one JSON object on one line ({error})"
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
