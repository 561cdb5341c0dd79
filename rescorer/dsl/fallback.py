"""Filling up a search that finds less than a page, with looser matches after its own."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from senserank.engine import wire
from senserank.rescorer.dsl.answers import Rescored
from senserank.rescorer.dsl.explanations import lifted_tree
from senserank.rescorer.dsl.widen import Widener, forgive
from senserank.rescorer.fetch import Found, Shown, groups_of, without_inner_hits
from senserank.rescorer.plans import Declined, Plan, Refused
from senserank.rescorer.request import USUAL_SIZE, Search

WIDENED = ("x-senserank-widened", "true")

Answerer = Callable[[Search, Widener | None], Plan[Rescored]]

_FILLED_UP = (None, "sort", "search-after", "no-hits-asked")  # by why they keep their order


def with_fallback(search: Search, answer: Answerer) -> Plan[Rescored]:
    """Answer a search. If all its hits fit on its first page, looser matches follow them."""
    if search.keeps_order not in _FILLED_UP:
        raise Declined(search.keeps_order)
    first_page = replace(search, start=0, size=search.size or USUAL_SIZE, after=None)
    strict = yield from answer(first_page, None)
    if len(strict.hits) < first_page.size:
        try:
            loose = yield from answer(_after_strict_hits(search, strict), forgive)
        except Refused as refusal:
            if b"maxClauseCount" not in refusal.reply.body:
                raise
        else:
            shown = slice(search.start, None) if search.size and not search.after else slice(0)
            return _joined(strict, shown, loose)
    return strict if search == first_page else (yield from answer(search, None))


def _after_strict_hits(search: Search, strict: Rescored) -> Search:
    """Return the search for the rest of the page. Its aggregations count the strict hits too."""
    taken = [without_inner_hits(strict.query)]
    if (collapse := search.body.get("collapse")) and strict.hits:
        taken.append(
            groups_of(wire.decode(wire.encode(strict.hits), list[Found]), collapse["field"])
        )
    others = {"must_not": taken, "filter": search.body.get("post_filter", [])}
    count = 0 if search.after else len(strict.hits)
    return replace(
        search,
        body=search.body | {"post_filter": {"bool": others}},
        start=max(search.start - count, 0),
        size=max(search.size - max(count - search.start, 0), 0),
    )


def _joined(strict: Rescored, shown: slice, loose: Rescored) -> Rescored:
    """Put the `shown` strict hits before the loose ones, and count both."""
    lead = loose.top_score or 0.0
    hits = [_lifted(hit, lead) if lead else hit for hit in strict.hits[shown]]
    about_hits = loose.answer["hits"] | {"hits": [*hits, *loose.hits]}
    if "total" in about_hits:
        about_hits["total"] = _sum(strict.answer["hits"]["total"], about_hits["total"])
    if strict.top_score is not None and strict.answer["hits"]["max_score"] is not None:
        about_hits["max_score"] = strict.top_score + lead
    explanations = [*strict.explanations, *[None] * len(strict.hits)][: len(strict.hits)][shown]
    return replace(
        loose,
        answer=loose.answer | {"hits": about_hits},
        headers=[*loose.headers, WIDENED],
        explanations=[*explanations, *loose.explanations],
        start=min(shown.start or 0, len(strict.hits)) + loose.start,
    )


def _lifted(hit: Any, lead: float) -> dict[str, Any]:
    """Add the best loose hit's score to a strict hit's, so that scores still descend."""
    shown: dict[str, Any] = wire.decode(wire.encode(hit), Shown)
    shown["_score"] = score = wire.decode(shown["_score"]) + lead
    if "sort" in shown:
        shown["sort"] = [score, *wire.decode_exactly(bytes(shown["sort"]))[1:]]
    if "_explanation" in shown:
        shown["_explanation"] = lifted_tree(shown["_explanation"], score, lead)
    return shown


def _sum(strict: Any, loose: Any) -> Any:
    """Add two totals, which are plain numbers under `rest_total_hits_as_int`."""
    few, many = (wire.decode(wire.encode(total)) for total in (strict, loose))
    if isinstance(many, dict):
        return many | {"value": many["value"] + few["value"]}
    return many if many < 0 else many + few
