"""Reads JSON Lines, and JSON whose values span lines. Each field's JSON stays as it was written."""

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

_MAX_PROBED_LINES = 20
_BLOCK = 64 * 1024  # characters to read at a time
_MAX_CUT_TOKEN = 6  # characters; an error this near the end may be a cut-off `false` or `\u00e9`
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")

_decode_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
_skip_value = json.JSONDecoder(parse_float=str, parse_int=str).raw_decode


def is_json_lines(head: str) -> bool:
    """Tell whether one of the first lines of a file is a whole JSON object."""
    lines = head.lstrip("\ufeff").split("\n", _MAX_PROBED_LINES)[:_MAX_PROBED_LINES]
    return any(isinstance(_record(line, ""), ParsedRecord) for line in lines)


def spans_lines(head: str) -> bool:
    """Tell whether a file is an array or indented JSON, rather than JSON Lines."""
    first = head.lstrip("\ufeff \t\n").partition("\n")[0].rstrip()
    rest = head.lstrip().partition("\n")[2]  # nothing, if the head ends in a long line
    if re.match(r"\[\s*(\{|\]|$)", first):
        return True
    opens_object = first.startswith("{") and first[-1] in "{[,"
    # In JSON Lines whose first line was cut off, the next line begins another object.
    is_cut_line = first.endswith(",") and rest.startswith("{") and is_json_lines(rest)
    return opens_object and bool(rest) and not is_cut_line


def read_lines(stream: TextIO, label: str) -> Iterator[ParsedRecord | Problem]:
    """Yield a record or a problem for each line. Its place is `label` and the line's number."""
    number, limit = 0, records.MAX_CHARACTERS
    while text := stream.readline(limit + 1):
        number += 1
        place = f"{label}{number}"
        if len(text) > limit and not text.endswith("\n"):
            while text and not text.endswith("\n"):
                text = stream.readline(limit)
            yield Problem(place, TOO_LONG)
        elif text := text.removeprefix("\ufeff").strip():  # joined files have several marks
            yield _record(text, place)


def read_values(stream: TextIO, name: str) -> Iterator[ParsedRecord | Problem]:
    """Yield the objects of a file, in arrays or not, with only one in memory at a time.

    A syntax error raises InputError, since there is no telling where the next object begins.
    """
    # ijson is no faster (both read 60 to 190 MB/s), and it rewrites numbers: 1e3 becomes 1E+3.
    text, at = "", 0  # what is in memory, and where in it the next value begins
    line = 1  # of the file, at which `text` begins
    number, in_array = 0, False
    while True:
        at = _BETWEEN_VALUES.match(text, at).end()  # type: ignore[union-attr]
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        try:
            _, end = _skip_value(text, at)
        except RecursionError:
            raise InputError(f"{name}, item {number + 1}: nested too deeply") from None
        except json.JSONDecodeError as error:
            is_cut = error.pos >= len(text) - _MAX_CUT_TOKEN or error.msg.startswith("Unterminated")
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
        place = f"{name}, item {number}"
        is_long = end - at > records.MAX_CHARACTERS
        yield Problem(place, TOO_LONG) if is_long else _record(text[at:end], place)
        at = end


def only_list_in(outer: ParsedRecord) -> tuple[str, list[ParsedRecord | Problem]]:
    """Return the name and the items of an object's list of objects, if it has just one."""
    names = [name for name, raw in outer.members.items() if re.match(rb"\[\s*\{", bytes(raw))]
    if len(names) != 1:
        return "", []
    items = msgspec.json.decode(outer.members[names[0]], type=list[msgspec.Raw])
    label = f"{outer.place.rpartition(', ')[0]}, item "
    return names[0], [
        _record(bytes(raw).decode(), f"{label}{at}") for at, raw in enumerate(items, 1)
    ]


def _record(text: str, place: str) -> ParsedRecord | Problem:
    """Parse the text of one JSON object, or say why it can't be parsed."""
    try:
        return ParsedRecord(place, _decode_object(text), len(text))
    except RECORD_ERRORS as error:
        return Problem(place, reason_for(error), text)
