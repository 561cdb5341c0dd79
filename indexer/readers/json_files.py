"""JSON Lines, where a bad line costs only itself, and JSON that spans lines."""

import json
import re
from collections.abc import Iterator
from typing import TextIO

import msgspec

from senserank.indexer.readers import records
from senserank.indexer.readers.records import (
    RECORD_ERRORS,
    TOO_LONG,
    ParsedRecord,
    Problem,
    reason_for,
)
from senserank.semantics.errors import InputError

_JUDGED_LINES = 20
_BLOCK = 1 << 16
_BETWEEN = re.compile(r"[\s,\ufeff]*")

_decode_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_skip_value = json.JSONDecoder(parse_float=str, parse_int=str).raw_decode


def is_json_lines(head: str) -> bool:
    """Whether one of the first lines is a whole object."""
    lines = head.lstrip("\ufeff").split("\n", _JUDGED_LINES)[:_JUDGED_LINES]
    return any(isinstance(_record(line, ""), ParsedRecord) for line in lines)


def spans_lines(head: str) -> bool:
    """Whether this is an array or indented JSON, rather than JSON Lines with a bad first line."""
    first = head.lstrip("\ufeff \t\n").partition("\n")[0].rstrip()
    rest = head.lstrip().partition("\n")[2]  # nothing, if the head ends in a long line
    # After a line that was cut off, the next one begins another object.
    is_whole = bool(rest) and not (
        first.endswith(",") and rest.startswith("{") and is_json_lines(rest)
    )
    is_array = re.match(r"\[\s*(\{|\]|$)", first)
    return bool(is_array) or (first.startswith("{") and first[-1] in "{[," and is_whole)


def read_lines(stream: TextIO, label: str) -> Iterator[ParsedRecord | Problem]:
    number, limit = 0, records.MAX_CHARACTERS
    while text := stream.readline(limit + 1):
        number += 1
        place = f"{label}{number}"
        if len(text) > limit and not text.endswith("\n"):
            while text and not text.endswith("\n"):
                text = stream.readline(limit)
            yield Problem(place, TOO_LONG)
        elif text := text.removeprefix("\ufeff").strip():  # joined files have one at each seam
            yield _record(text, place)


def read_values(stream: TextIO, name: str) -> Iterator[ParsedRecord | Problem]:
    """Objects one after another, in arrays or not. One at a time is in memory."""
    text, at, number, in_array = "", 0, 0, False
    line = 1  # where `text` begins
    while True:
        at = _BETWEEN.match(text, at).end()  # type: ignore[union-attr]
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        try:
            _, end = _skip_value(text, at)
        except RecursionError:
            raise InputError(f"{name}, item {number + 1}: nested too deeply") from None
        except json.JSONDecodeError as error:
            is_cut = error.pos >= len(text) - 6 or error.msg.startswith("Unterminated")
            if len(text) - at > records.MAX_CHARACTERS:
                raise InputError(f"{name}, item {number + 1}: {TOO_LONG}") from None
            if is_cut and (more := stream.read(max(len(text) - at, _BLOCK))):
                line += text.count("\n", 0, at)
                text, at = text[at:] + more, 0
                continue
            if at == len(text) and not in_array:
                return
            raise InputError(
                f"{name}, line {line + error.lineno - 1}: not JSON ({error.msg})"
            ) from None
        number += 1
        place, is_long = f"{name}, item {number}", end - at > records.MAX_CHARACTERS
        yield Problem(place, TOO_LONG) if is_long else _record(text[at:end], place)
        at = end


def unwrapped(only: ParsedRecord) -> Iterator[ParsedRecord | Problem] | None:
    """The documents of a file such as {"count": 2, "items": [{…}, {…}]}, if it is one."""
    lists = [raw for raw in only.members.values() if re.match(rb"\[\s*\{", bytes(raw))]
    if len(lists) != 1:
        return None
    items = msgspec.json.decode(lists[0], type=list[msgspec.Raw])
    label = f"{only.place.rpartition(', ')[0]}, item "
    return (_record(bytes(raw).decode(), f"{label}{at}") for at, raw in enumerate(items, 1))


def _record(text: str, place: str) -> ParsedRecord | Problem:
    try:
        return ParsedRecord(place, _decode_object(text), len(text))
    except RECORD_ERRORS as error:
        return Problem(place, reason_for(error), text)
