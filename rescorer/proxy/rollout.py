"""Which searches are rescored while senserank is being rolled out."""

import re
from enum import StrEnum

from xxhash import xxh3_64_intdigest

from senserank.rescorer.dsl.incoming import Request
from senserank.rescorer.proxy.settings import Settings

_BUCKETS = 10_000  # so a share may be as small as 0.01%
_MAX_HASHED_BYTES = 100_000
_DIGITS = re.compile(rb"\d+")


class Held(StrEnum):
    """Why the rollout leaves a search in the engine's order."""

    CONTROL = "control"  # it is outside the percentage
    SHADOW = "shadow"  # it is rescored afterwards, for the log


def held_back(request: Request, user: str | None, settings: Settings) -> Held | None:
    """Return why a request is not to be rescored, or None if it is. Its own switch decides first.

    A `user` who is within one percentage is within every higher one, on every proxy.
    """
    if "rescore" in request.switches:
        return None
    if settings.percent < 100:
        bucket = xxh3_64_intdigest(user.encode() if user else _same_on_each_page(request))
        if bucket % _BUCKETS >= settings.percent / 100 * _BUCKETS:
            return Held.CONTROL
    return Held.SHADOW if settings.shadow else None


def _same_on_each_page(request: Request) -> bytes:
    """Return what stands for a user who has no name, so that all pages are in one order."""
    if words := next(filter(None, (search.words for search in request.searches())), None):
        return words.encode(errors="replace")
    return _DIGITS.sub(b"", request.body[:_MAX_HASHED_BYTES])
