"""The pipeline's outcome as the engine would have answered."""

import time
from dataclasses import dataclass
from typing import Any

from senserank.rescorer.dsl.explanations import explanation_tree, kept_place_tree
from senserank.rescorer.explain import Explanation
from senserank.rescorer.pipeline import Outcome, PageHit
from senserank.rescorer.plans import Headers

ABOUT_OUR_IDS = "Loading the fielddata on the _id field"  # a warning that the caller didn't cause


@dataclass(frozen=True)
class Rescored:
    """The answer to one search, ready to be encoded."""

    answer: dict[str, Any]
    headers: Headers
    explanations: list[Explanation | None]  # of its first hits, if they were asked for
    kept_order: str | None = None  # the reason, if it was only widened


def answer_from(outcome: Outcome, started: float) -> Rescored:
    """Build the answer to a search that began at the monotonic time `started`."""
    envelope = outcome.envelope
    hits = [*(_hit(hit, outcome) for hit in outcome.page), *outcome.tail]
    answer: dict[str, Any] = dict(envelope.members)
    answer.pop("terminated_early", None)  # only a request for no hits does so
    answer["took"] = int(1000 * (time.monotonic() - started))
    answer["hits"] = {**envelope.about_hits, "max_score": outcome.top_score, "hits": hits}
    headers = [pair for pair in envelope.headers if ABOUT_OUR_IDS not in pair[1]]
    return Rescored(answer, headers, [hit.explanation for hit in outcome.page])


def _hit(hit: PageHit, outcome: Outcome) -> dict[str, Any]:
    """Return a hit as the engine wrote it, with our score and explanation."""
    shown: dict[str, Any] = hit.shown | {"_score": hit.score}
    if outcome.task.explains:
        by_engine = shown.get("_explanation")
        combination = outcome.ranking and outcome.ranking.combination
        if hit.explanation and combination and hit.window_row is not None:
            tree = explanation_tree(hit.explanation, combination, hit.window_row, by_engine)
        else:
            tree = kept_place_tree(hit.score, by_engine)
        shown["_explanation"] = tree
    return shown
