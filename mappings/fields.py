"""The user's text fields, and a document's text in them."""

import re
from collections.abc import Mapping, Sequence
from itertools import chain, islice
from typing import Any

import msgspec

from senserank.semantics.analysis.tokenizer import PARAGRAPH
from senserank.semantics.profiles import Text

Source = Mapping[str, msgspec.Raw]  # values stay as the user wrote them, to the digit

_LAST_BIT = 62  # of a field mask; any further fields share it
_MASKED = re.compile(r"[0-9a-f]{64}")  # what OpenSearch's field masking makes of a string
_MIN_MASKED = 3  # fewer may be documents that hold a hash
_decode = msgspec.json.Decoder(float_hook=str).decode


class Fields(msgspec.Struct, frozen=True):
    """The enriched fields of an index. Names may be dotted paths, and match in any letter case."""

    names: tuple[str, ...]
    prominent: tuple[str, ...]  # those of `names` that count towards pwf

    def any_in(self, source: Source) -> bool:
        """Whether a document has a member in which one of the fields could lie."""
        roots = {name.lower().split(".")[0] for name in self.names}
        return any(key.lower().split(".")[0] in roots for key in source)

    def masked_in(self, sources: Sequence[Source]) -> str | None:
        """Name a field that several of these documents have, with nothing but hashes in it."""
        for name in self.names:
            values = filter(None, (strings_at(source, name) for source in sources))
            first = list(islice(values, _MIN_MASKED))
            strings = chain.from_iterable(chain(first, values))
            if len(first) == _MIN_MASKED and all(map(_MASKED.fullmatch, strings)):
                return name
        return None

    def text_of(self, source: Source) -> Text:
        """Return a document's text in these fields."""
        return self.text_and_mask(source)[0]

    def text_and_mask(self, source: Source) -> tuple[Text, int]:
        """Return a document's text, and a mask with a bit for each field that has some."""
        prominent: list[str] = []
        body: list[str] = []
        mask = 0
        for place, name in enumerate(self.names):
            strings = strings_at(source, name)
            (prominent if name in self.prominent else body).extend(strings)
            if any(strings):
                mask |= 1 << min(place, _LAST_BIT)
        return Text(PARAGRAPH.join(prominent), PARAGRAPH.join(body)), mask


def strings_at(source: Source, name: str) -> list[str]:
    """Return the values of one field as text."""
    strings: list[str] = []
    try:
        _add_members(source, name.lower(), strings)
    except (RecursionError, UnicodeError, msgspec.ValidationError):
        return []  # the engine may store what we can't read, and then finds that text without us
    return strings


def _add_members(members: Mapping[str, Any], path: str, strings: list[str]) -> None:
    """Add the values at a dotted path in an object, whose keys may have dots in them too."""
    for key, member in members.items():
        name = key.lower()
        if name == path or ("." in path and path.startswith(f"{name}.")):
            value = _decode(member) if isinstance(member, msgspec.Raw) else member
            _add_values(value, path[len(name) + 1 :], strings)


def _add_values(value: Any, path: str, strings: list[str]) -> None:
    """Add the values at a dotted path, through objects and arrays."""
    if isinstance(value, dict):
        _add_members(value, path, strings)
    elif isinstance(value, list):
        for member in value:
            _add_values(member, path, strings)
    elif value is not None and not path:
        strings.append(str(value))
