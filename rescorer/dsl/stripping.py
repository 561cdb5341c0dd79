"""Cutting our fields out of an answer. Every other byte stays as the engine sent it."""

import re

from senserank.mappings.fields import OUR_OBJECT

_NAME = b'"' + OUR_OBJECT.encode()
_MEMBER = rb'\s*+"(?:senses|title|model|profile)"\s*+:\s*+(?:\{[^{}]*+\}|"[^"]*+")\s*+,?'
# In a source it is one object. Under "fields" each of its parts is a list.
_OURS = re.compile(
    _NAME + rb'(?:"\s*+:\s*+\{(?:' + _MEMBER + rb')*+\s*+\}|\.[\w.-]++"\s*+:\s*+\[[^\[\]]*+\])'
)
_COMMA = re.compile(rb"\s*,")
_OPENS_FIELDS = re.compile(rb',\s*"fields"\s*:\s*\{\Z')
_CLOSES = re.compile(rb"\s*\}")


def without_ours(answer: bytes) -> bytes:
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
