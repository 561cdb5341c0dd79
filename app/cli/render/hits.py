"""Results as text for people, as JSON, and as a TREC run."""

import re
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import zip_longest
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from senserank.api.status import Status
from senserank.mappings.stored_senses import StoredSenses
from senserank.rescorer.explain import MEANINGS, Explanation, Match
from senserank.rescorer.searcher import Hit
from senserank.semantics.feature_names import WordSense
from senserank.terminal import one_line

if TYPE_CHECKING:
    from senserank.api.demo import SideBySide

_WIDTH = 100
_SHOWN_MATCHES = 20  # a whole document as the query has hundreds
_BREAKS_TREC_COLUMNS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]")


def hits_as_json(hits: list[Hit]) -> list[dict[str, Any]]:
    return [
        {"rank": rank, "id": hit.id, "score": hit.score, "source": hit.raw_source}
        | ({"explanation": hit.explanation} if hit.explanation else {})
        for rank, hit in enumerate(hits, 1)
    ]


def trec_lines(query_id: str, hits: list[Hit]) -> Iterator[str]:
    def column(text: str) -> str:
        return _BREAKS_TREC_COLUMNS.sub(lambda found: quote(found[0]), text)

    for rank, hit in enumerate(hits, 1):
        yield f"{column(query_id)} Q0 {column(hit.id)} {rank} {hit.score:.6f} senserank"


def page_lines(hits: list[Hit], text_of: Callable[[Hit], tuple[str, str]]) -> Iterator[str]:
    for rank, hit in enumerate(hits, 1):
        yield from hit_lines(rank, hit, text_of(hit))


def hit_lines(rank: int, hit: Hit, text: tuple[str, str]) -> Iterator[str]:
    yield f"{rank:>2}. {hit.score:7.3f}  {one_line(hit.id)}  {summary(text, _WIDTH - 25)}"
    if hit.explanation:
        yield from explanation_lines(hit.explanation)


def summary(text: tuple[str, str], width: int) -> str:
    line = one_line(": ".join(part[: 4 * width] for part in text if part))
    return line if len(line) <= width else f"{line[: width - 3]}..."


def explanation_lines(explanation: Explanation) -> Iterator[str]:
    first, *others = explanation.signals
    wf = "" if explanation.wf is None else f", with wf = {explanation.wf:.3f}"
    yield f"    {first.score:+7.3f}  {first.name} {first.value:.2f}{wf}"
    for match in explanation.matches[:_SHOWN_MATCHES]:
        yield f"             {match.score:+7.3f}  {one_line(_meeting(match))}"
    if rest := explanation.matches[_SHOWN_MATCHES:]:
        yield f"             {sum(match.score for match in rest):+7.3f}  {len(rest):,} more"
    for signal in others:
        yield f"    {signal.score:+7.3f}  {signal.name} {signal.value:.2f}: {MEANINGS[signal.name]}"


def _meeting(match: Match) -> str:
    if match.via is None:
        return f"{match.query_word}: not met"
    route = {"word": "same word", "related": "related word"}.get(match.via)
    if match.sense:
        route = f"sense {match.sense.id}, {summary(('', match.sense.definition), 35)}"
    pair = f"{match.query_word} -> {match.document_word or '?'}"
    return f"{pair}, relevance {match.relevance:.2f} ({route})"


def sense_lines(words: list[WordSense]) -> Iterator[str]:
    width = min(max(len(item.word) for item in words), 30)
    for item in words:
        sense = item.sense
        meaning = f"{sense.id}  {item.lemma}: {sense.definition}" if sense else "(not in WordNet)"
        yield f"{one_line(item.word):<{width}}  {meaning}"


def stored_sense_lines(stored: StoredSenses) -> Iterator[str]:
    state = "current" if stored.is_current else "stale: the text has changed since"
    yield f"{one_line(stored.id)} in {stored.index} (model {stored.model}; {state})"
    yield "senses, with their counts (* marks a key sense):"
    for item in stored.senses:
        meaning = summary((item.sense.synonyms, item.sense.definition), _WIDTH - 20)
        yield f"  {'*' if item.is_key else ' '} {item.sense.id} {item.count:>3}  {meaning}"
    yield f"SVD vector: {' '.join(map(str, stored.vector))}"


def status_lines(status: Status) -> Iterator[str]:
    facts = asdict(status)
    index = facts.pop("index") or {}
    if index.get("refit"):
        index["refit"] += "; run `senserank enrich --refit`"
    index["unchecked"] = index.get("unchecked") or None
    for name, value in (facts | {"index": index.pop("name", None)} | index).items():
        if isinstance(value, dict):
            value = tuple(f"{key} {number}" for key, number in value.items())
        if value is not None:
            shown = ", ".join(value) if isinstance(value, tuple) else str(value)
            yield f"{name.replace('_', ' ') + ':':<15}{one_line(shown)}"


def side_by_side_lines(result: "SideBySide") -> Iterator[str]:
    width = _WIDTH // 2 - 3
    yield f'\n"{one_line(result.query)}"'
    yield f"   {'BM25':<{width}}   senserank"
    ours = [text for text, _ in result.senserank]
    for rank, pair in enumerate(zip_longest(result.bm25, ours, fillvalue=("", "")), 1):
        left, right = (summary(text, width) for text in pair)
        yield f"{rank}. {left:<{width}}   {right}".rstrip()
    for text, hit in result.senserank[:1]:
        yield "   Why senserank's first hit scores as it does:"
        yield from hit_lines(1, hit, text)
