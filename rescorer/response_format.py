"""`filter_path` and `pretty`, which we must apply ourselves to an answer that we put together."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

import msgspec

from senserank.engine import wire
from senserank.rescorer.plans import Declined

PARAMETERS = ("filter_path", "pretty", "format")

_NOTHING = object()


def is_on(value: Any) -> bool:
    """Whether a flag is set. As on the engine, a parameter with no value counts as true."""
    return value is True or value in ("", "true")


def is_foreign(accepted: str) -> bool:
    """Whether an Accept header asks for another format than JSON."""
    return any(kind in accepted for kind in ("yaml", "cbor", "smile"))


def check(parameters: Mapping[str, str]) -> None:
    """Raise Declined if the parameters ask for a format that we can't give."""
    paths = parameters.get("filter_path", "")
    if parameters.get("format", "json") != "json" or "\\" in paths or ",-" in f",{paths}":
        raise Declined("format")


def formatted(answer: bytes, parameters: Mapping[str, str]) -> bytes:
    """Apply `filter_path` and `pretty` to an answer."""
    if paths := parameters.get("filter_path"):
        patterns = {tuple(path.strip().split(".")) for path in paths.split(",")}
        kept = _filtered(wire.decode_exactly(answer), patterns)
        answer = wire.encode({} if kept is _NOTHING else kept)
    if is_on(parameters.get("pretty")):
        return msgspec.json.format(answer, indent=2) + b"\n"
    return answer


def _filtered(value: Any, patterns: set[tuple[str, ...]]) -> Any:
    """Keep the parts of a value that the patterns lead to, or return `_NOTHING`."""
    if () in patterns:
        return value
    if isinstance(value, list):
        items = (_filtered(item, patterns) for item in value)
        return [item for item in items if item is not _NOTHING] or _NOTHING
    if isinstance(value, dict) and patterns:
        members = ((key, _filtered(item, _below(key, patterns))) for key, item in value.items())
        return {key: item for key, item in members if item is not _NOTHING} or _NOTHING
    return _NOTHING


def _below(key: str, patterns: set[tuple[str, ...]]) -> set[tuple[str, ...]]:
    """Return what is left of the patterns inside the member `key`."""
    below: set[tuple[str, ...]] = set()
    for pattern in patterns:
        if pattern[0] == "**":
            below |= {pattern, *_below(key, {pattern[1:]})} if pattern[1:] else {()}
        elif fnmatchcase(key, pattern[0]):
            below.add(pattern[1:])
    return below
