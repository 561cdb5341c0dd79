"""Asking the index's analyzers which synonyms they give a query's words."""

from collections.abc import Iterator, Sequence
from itertools import islice
from urllib.parse import quote

import msgspec

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.rescorer.analyzers import Analyzer
from senserank.rescorer.plans import Call, Plan, Refused, ask_with_own_rights
from senserank.semantics.ranking.index_synonyms import Stretch

MAX_ANALYZERS = 3
MAX_WAYS = 12  # to write one stretch
MAX_CHARACTERS = 1000  # in a longer query one word's synonyms hardly matter

_ENCODING = "utf-16-le"  # the engine's offsets count its units


class _Token(msgspec.Struct):
    token: str
    start_offset: int
    end_offset: int
    type: str
    position: int
    position_length: int = msgspec.field(name="positionLength", default=1)


class _Filter(msgspec.Struct):
    name: str
    tokens: list[_Token] = []


class _Detail(msgspec.Struct):
    tokenfilters: list[_Filter] = []


class _Answer(msgspec.Struct):
    detail: _Detail


def read_synonyms(
    text: str, analyzers: Sequence[Analyzer], cluster: Cluster
) -> Plan[list[Stretch] | None]:
    """Cut a text into stretches, each with its synonyms. With no synonym, the list is empty.

    Returns None if neither the caller nor we may ask the analyzers.
    """
    if len(text) > MAX_CHARACTERS:
        return []
    ways: dict[tuple[int, int], set[str]] = {}
    for analyzer in analyzers[:MAX_ANALYZERS]:
        body = wire.encode({"analyzer": analyzer.name, "text": text, "explain": True})
        call = Call(f"/{quote(analyzer.index_name, safe='')}/_analyze", {}, body)
        try:
            reply = yield from ask_with_own_rights(call, cluster)
        except Refused:
            return None
        # Later filters may stem the words, or cut them into n-grams.
        steps = {s.name: s.tokens for s in wire.decode(reply.body, _Answer).detail.tokenfilters}
        for tokens in _runs(steps.get(analyzer.step, [])):
            span = min(t.start_offset for t in tokens), max(t.end_offset for t in tokens)
            first = min(token.position for token in tokens)
            ways.setdefault(span, set()).update(islice(_paths(tokens, first), 4 * MAX_WAYS))
    return _stretches(text, ways) if ways else []


def _runs(tokens: list[_Token]) -> list[list[_Token]]:
    """Group the tokens that cover the same part of the text, and keep groups with a synonym."""
    runs: list[list[_Token]] = []
    end = 0
    for token in sorted(tokens, key=lambda token: token.start_offset):
        if not runs or token.start_offset >= end:
            runs.append([])
        runs[-1].append(token)
        end = max(end, token.end_offset)
    return [run for run in runs if any(token.type == "SYNONYM" for token in run)]


def _paths(tokens: list[_Token], position: int) -> Iterator[str]:
    """Yield each way through a graph of tokens, from a position to its end."""
    for token in tokens:
        if token.position == position:
            after = position + max(token.position_length, 1)
            goes_on = any(other.position == after for other in tokens)
            for rest in _paths(tokens, after) if goes_on else [""]:
                yield f"{token.token} {rest}".strip()


def _stretches(text: str, ways: dict[tuple[int, int], set[str]]) -> list[Stretch]:
    """Cut a text at the spans that have synonyms. Of two that overlap, the first counts."""
    units = text.encode(_ENCODING, "surrogatepass")

    def part(start: int, end: int) -> str:
        return units[2 * start : 2 * end].decode(_ENCODING, "replace").strip()

    stretches: list[Stretch] = []
    done = 0
    for start, end in sorted(ways):
        if start >= done:
            stretches += [[part(done, start)], sorted(ways[start, end])[:MAX_WAYS]]
            done = end
    return [ways for ways in (*stretches, [part(done, len(units))]) if any(ways)]
