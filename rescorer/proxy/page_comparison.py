"""One page of a query's hits, with and without rescoring."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

from senserank.engine import wire
from senserank.engine.search import MAX_HITS, EngineHit, hits_in
from senserank.rescorer.catalog import Scope
from senserank.rescorer.dsl.incoming import Request
from senserank.rescorer.dsl.rescorer import Rescorer
from senserank.rescorer.explain import Explanation
from senserank.rescorer.plans import Declined, OverLimit, Plan, Reply, ask
from senserank.rescorer.proxy.page import data_reply, search_path
from senserank.rescorer.proxy.page_excerpts import excerpt
from senserank.rescorer.proxy.page_indexes import default_template, enriched_target
from senserank.rescorer.proxy.page_scores import explained_score
from senserank.rescorer.request import BESIDES, SHOWING
from senserank.rescorer.request_template import RequestTemplate
from senserank.rescorer.target import Target
from senserank.semantics.errors import InputError

PAGE_SIZE = 10
_LAST_PAGE = MAX_HITS // PAGE_SIZE - 1
_LEFT_OUT = SHOWING | BESIDES | {"search_after"}  # of a template: the page has its own needs
_SAME_REPLICAS = {"preference": "senserank-page"}  # since replicas differ in their scores
_WHY_NOT_RESCORED = {
    "no-words": "the query has no word to rank by, only stop words, punctuation or the like",
    "other-fields": "the template looks for the words only in fields that are not enriched",
    "too-long": "the query is too long",
    "sort": "the template sorts by something other than the score",
    "random": "the template has a random score with no seed",
    "vector": "the template is a vector search",
    "rescore": "the template has a `rescore` of its own",
    "search-pipeline": "a search pipeline decides the order",
    "unknown-feature": "the template has a key that senserank doesn't know",
    "hidden-fields": "you may not see all of the enriched fields",
    "too-much-text": "too many of the hits are not enriched yet; run `senserank enrich`",
    "no-text": "the hits' text can't be read from _source",
    "partial-answer": "a shard failed or timed out",
    "documents-changing": "the documents kept changing",
}


class _Hits(NamedTuple):
    """Some hits, and the explanations of the first of them, each with its `_explanation`."""

    hits: list[EngineHit]
    explanations: list[tuple[Explanation | None, Any]]
    kept_order: str | None = None  # the reason, if the proxy would not rescore them


@dataclass(frozen=True)
class _Search:
    """The user's request, which can be run either way for any stretch of its hits."""

    rescorer: Rescorer
    path: str
    body: dict[str, Any]
    widen: bool
    caller: Hashable

    def plain(self, options: dict[str, Any]) -> Plan[_Hits]:
        """Ask the engine."""
        reply = yield from ask(self.path, _SAME_REPLICAS, self.body | options)
        return _Hits(hits_in(reply.body), [])

    def rescored(self, options: dict[str, Any]) -> Plan[_Hits]:
        """Answer as the proxy does when it is told to rescore."""
        body, switches = wire.encode(self.body | options), {"rescore": True, "widen": self.widen}
        request = Request(self.path, _SAME_REPLICAS, body, switches, self.caller)
        try:
            rescored = yield from self.rescorer.rescore(request)
        except Declined as reason:
            return (yield from self.plain(options))._replace(kept_order=str(reason))
        in_window = zip(rescored.explanations, rescored.hits, strict=False)
        explanations = [(explanation, hit.get("_explanation")) for explanation, hit in in_window]
        return _Hits(hits_in(wire.encode(rescored.answer)), explanations, rescored.kept_order)


def compare(
    rescorer: Rescorer, parameters: Mapping[str, str], template: bytes, caller: Hashable
) -> Plan[Reply]:
    """Run a query by the user's `template`, or else the default one, and return both lists."""
    path, words = search_path(parameters.get("index", "")), parameters.get("q", "").strip()
    start = _start_of(parameters.get("page", "1"))
    if not words:
        raise OverLimit("type a word to search for")
    target = yield from enriched_target(rescorer.catalog, Scope(path))
    body = _body(template, words, target)
    search = _Search(rescorer, path, body, parameters.get("widen") == "true", caller)
    on_page = {"from": start, "size": PAGE_SIZE}
    # Enough to find any hit's rank in the other list, and to tell whether a next page exists.
    only_ids = {"from": 0, "size": max(rescorer.window, start + PAGE_SIZE) + 1, "_source": False}
    plain, ours, plain_order, our_order = yield [
        search.plain(on_page),
        search.rescored(on_page | {"explain": True}),
        search.plain(only_ids),
        search.rescored(only_ids),
    ]
    shown = {
        "engine": (yield partial(_shown, plain, our_order, words, target)),
        "senserank": (yield partial(_shown, ours, plain_order, words, target)),
        "first_rank": start + 1,
        "has_next": max(len(plain_order.hits), len(our_order.hits)) > start + PAGE_SIZE,
    }
    if reason := ours.kept_order:
        usual = f"it passes this kind of request through, with the reason `{reason}`"
        shown["not_rescored"] = _WHY_NOT_RESCORED.get(reason, usual)
    elif not our_order.hits and not search.widen:
        widened = yield from replace(search, widen=True).rescored(only_ids)
        shown["senses_would_match"] = bool(widened.hits)
    return data_reply(shown)


def _start_of(page: str) -> int:
    """Return how many hits come before a page."""
    if page not in map(str, range(1, _LAST_PAGE + 1)):
        raise OverLimit(f"the page must be a number from 1 to {_LAST_PAGE}")
    return (int(page) - 1) * PAGE_SIZE


def _body(template: bytes, words: str, target: Target) -> dict[str, Any]:
    """Return the part of the user's request that decides the hits and their order."""
    try:
        chosen = RequestTemplate(template) if template.strip() else default_template(target)
    except InputError as error:
        raise OverLimit(str(error)) from None
    return {name: value for name, value in chosen.body(words).items() if name not in _LEFT_OUT}


def _shown(page: _Hits, others: _Hits, words: str, target: Target) -> list[dict[str, Any]]:
    """Return what the page shows of each hit, with its rank among the `others`."""
    ranks = {(hit.index, hit.id, hit.routing): rank for rank, hit in enumerate(others.hits, 1)}
    shown = []
    for hit, explained in zip_longest(page.hits, page.explanations):
        explanation, tree = explained or (None, None)
        text = target.index(hit.index).fields.text_of(hit.source)
        title, passage = excerpt(text, words, explanation, target.stored.model)
        shown.append(
            {
                "id": hit.id,
                "title": title,
                "passage": passage,
                "other_rank": ranks.get((hit.index, hit.id, hit.routing)),
                "why": explanation and explained_score(hit.score or 0, explanation, tree),
            }
        )
    return shown
