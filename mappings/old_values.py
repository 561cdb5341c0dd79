"""The object that releases 0.1 and 0.2 added to documents, which an index may still have."""

import re

import msgspec

from senserank.mappings.fields import Source
from senserank.mappings.indexes import IndexState

OLD_OBJECT = "_senserank"
OLD_PROFILE = f"{OLD_OBJECT}.profile"

_NAME = b'"' + OLD_OBJECT.encode()
_MEMBER = rb'\s*+"(?:senses|title|model|profile)"\s*+:\s*+(?:\{[^{}]*+\}|"[^"]*+")\s*+,?'
_OBJECT = rb"\{(?:" + _MEMBER + rb")*+\s*+\}"
# In a source it is one object. Under "fields" each of its parts is a list.
_OURS = re.compile(_NAME + rb'(?:"\s*+:\s*+' + _OBJECT + rb'|\.[\w.-]++"\s*+:\s*+\[[^\[\]]*+\])')
_COMMA = re.compile(rb"\s*,")
_OPENS_FIELDS = re.compile(rb',\s*"fields"\s*:\s*\{\Z')
_CLOSES = re.compile(rb"\s*\}")


def maps_old_values(state: IndexState) -> bool:
    """Whether an index's mapping has the old object."""
    return OLD_PROFILE in state.mapped


def has_old_values(source: Source) -> bool:
    """Whether a document has the old object, and not something of the user's by its name."""
    return OLD_OBJECT in source and re.fullmatch(_OBJECT, bytes(source[OLD_OBJECT])) is not None


def without_old_values(source: dict[str, msgspec.Raw]) -> dict[str, msgspec.Raw]:
    """Return a document's own members."""
    if not has_old_values(source):
        return source
    return {name: value for name, value in source.items() if name != OLD_OBJECT}


def hide_old_values(answer: bytes) -> bytes:
    """Cut old values out of an answer. Every other byte stays as the engine sent it."""
    if _NAME[1:] not in answer:  # many times faster than the search below
        return answer
    kept: list[bytes] = []
    at = 0
    # Inside a string the name's closing quotation mark would be escaped, so this finds only keys.
    for found in _OURS.finditer(answer):
        before = answer[at : found.start()].rstrip() or (kept.pop() if kept else b"")
        at = found.end()
        if before.endswith(b","):
            kept.append(before[:-1])
        elif not before.endswith(b"{"):
            kept.append(before + found[0])
        elif comma := _COMMA.match(answer, at):
            kept.append(before)
            at = comma.end()
        elif (end := _CLOSES.match(answer, at)) and (
            start := _OPENS_FIELDS.search(before, max(len(before) - 200, 0))
        ):
            kept.append(before[: start.start()])  # the engine leaves out an empty "fields"
            at = end.end()
        else:
            kept.append(before)
    return b"".join([*kept, answer[at:]]) if at else answer
