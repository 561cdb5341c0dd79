"""The pipeline's outcome as the engine would have answered."""

import time
from dataclasses import dataclass, replace
from typing import Any

from msgspec import Raw

from senserank.engine import wire
from senserank.rescorer.dsl.explanations import explanation_tree, kept_place_tree
from senserank.rescorer.explain import Explanation
from senserank.rescorer.fetch import Envelope
from senserank.rescorer.pipeline import Outcome, PageHit
from senserank.rescorer.plans import Headers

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
    return Rescored(answer, headers, explanations, top_score=outcome.top_score)


def in_engines_order(envelope: Envelope, reason: str) -> Rescored:
    """Return the engine's own answer to a search that keeps its order for this reason."""
    return Rescored(_opened(envelope, envelope.hits(list[Raw])), envelope.headers, [], reason)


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
