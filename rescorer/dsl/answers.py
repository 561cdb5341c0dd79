"""The pipeline's outcome as the engine would have answered."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from msgspec import Raw

from senserank.engine import wire
from senserank.rescorer.dsl.explanations import explanation_tree, kept_place_tree
from senserank.rescorer.explain import Explanation
from senserank.rescorer.fetch import Envelope
from senserank.rescorer.pipeline import Outcome, PageHit, Ranking
from senserank.rescorer.plans import Headers
from senserank.rescorer.request import Search

ABOUT_OUR_IDS = "Loading the fielddata on the _id field"  # a warning that the caller didn't cause
SKIPPED_SYNONYMS = ("x-senserank-skipped", "synonyms")


@dataclass(frozen=True)
class Rescored:
    """The answer to one search, ready to be encoded."""

    answer: dict[str, Any]
    headers: Headers
    explanations: list[Explanation | None]  # of its first hits, if they were asked for
    kept_order: str | None = None  # the reason, if it was only widened
    top_score: float | None = None  # of all rescored hits, on any page
    start: int = 0  # of the page among all hits
    engine_ranks: Sequence[int | None] = ()  # of its first hits, for `query`
    ranking: Ranking | None = None
    query: Any = None  # as the engine got it

    @property
    def hits(self) -> list[Any]:
        """The hits of the page."""
        return self.answer["hits"]["hits"]


def answer_from(outcome: Outcome, started: float) -> Rescored:
    """Build the answer to a search that began at the monotonic time `started`."""
    envelope = outcome.besides or outcome.envelope
    answer = _opened(envelope, [*(_hit(hit, outcome) for hit in outcome.page), *outcome.tail])
    answer.pop("terminated_early", None)  # only a request for no hits does so
    answer["took"] = int(1000 * (time.monotonic() - started))
    if outcome.ranking:  # under a sort, some engines give no highest score
        has_top = wire.decode(outcome.envelope.about_hits["max_score"]) is not None
        answer["hits"]["max_score"] = outcome.top_score if has_top else None
    headers = [pair for pair in envelope.headers if ABOUT_OUR_IDS not in pair[1]]
    if outcome.skips_synonyms:
        headers.append(SKIPPED_SYNONYMS)
    explanations = [hit.explanation for hit in outcome.page]
    ranks, start = [hit.engine_rank for hit in outcome.page], outcome.start
    if start is not None:  # hits beyond the window are where the engine put them
        ranks += range(start + len(ranks) + 1, start + len(answer["hits"]["hits"]) + 1)
    return Rescored(
        answer,
        headers,
        explanations,
        top_score=outcome.top_score,
        start=start or 0,
        engine_ranks=ranks,
        ranking=outcome.ranking,
        query=outcome.task.search.body["query"],
    )


def in_engines_order(envelope: Envelope, search: Search) -> Rescored:
    """Return the engine's own answer to a search that keeps its order."""
    answer = _opened(envelope, envelope.hits(list[Raw]))
    return Rescored(answer, envelope.headers, [], search.keeps_order, query=search.body["query"])


def as_count(rescored: Rescored) -> Rescored:
    """Turn the answer to a search for no hits into that of `_count`."""
    total = wire.decode(wire.encode(rescored.answer["hits"]["total"]))
    besides = {k: v for k, v in rescored.answer.items() if k in ("terminated_early", "_shards")}
    return replace(rescored, answer={"count": total["value"], **besides})


def _opened(envelope: Envelope, hits: list[Any]) -> dict[str, Any]:
    return {**envelope.members, "hits": {**envelope.about_hits, "hits": hits}}


def _hit(hit: PageHit, outcome: Outcome) -> dict[str, Any]:
    """Return a hit as the engine wrote it, with our score and explanation."""
    shown: dict[str, Any] = hit.shown | {"_score": hit.score}
    if hit.found.sort:
        shown["sort"] = [hit.score, *hit.found.sort[1:]]
    if outcome.task.explains:
        by_engine = shown.get("_explanation")
        combination = outcome.ranking and outcome.ranking.combination
        if hit.explanation and combination and hit.window_row is not None:
            tree = explanation_tree(hit.explanation, combination, hit.window_row, by_engine)
        else:
            tree = kept_place_tree(hit.score, by_engine)
        shown["_explanation"] = tree
    return shown
