"""Where the engine had each hit, for a caller who asks."""

from dataclasses import replace
from typing import Any

from senserank.engine import wire
from senserank.engine.search import MAX_HITS, hits_in
from senserank.rescorer.dsl.answers import Rescored
from senserank.rescorer.fetch import Found, Shown
from senserank.rescorer.plans import Plan, ask
from senserank.rescorer.request import BESIDES, MATCHING, SETTING, SHOWING, Search


def with_engine_ranks(rescored: Rescored, search: Search, window: int) -> Plan[Rescored]:
    """Let each hit say where the engine puts it for the caller's own `search`."""
    if rescored.kept_order or not rescored.hits:
        return rescored
    page, ranks = wire.encode(rescored.hits), rescored.engine_ranks
    if rescored.query != search.body["query"]:  # it was widened, so those ranks are another query's
        size = min(max(window, search.start + search.size), MAX_HITS)
        body = search.part(MATCHING | SETTING | {"sort", "collapse"})
        parameters = search.parameters_without(SHOWING | BESIDES)
        reply = yield from ask(search.path, parameters, body | {"size": size, "_source": False})
        theirs = hits_in(reply.body)
        places = {(hit.index, hit.id, hit.routing): rank for rank, hit in enumerate(theirs, 1)}
        ours = wire.decode(page, list[Found])
        ranks = [places.get((hit.index, hit.id, hit.routing)) for hit in ours]
    hits: list[dict[str, Any]] = wire.decode(page, list[Shown])
    for hit, rank in zip(hits, ranks, strict=False):
        hit["_engine_rank"] = rank
    answer = rescored.answer | {"hits": rescored.answer["hits"] | {"hits": hits}}
    return replace(rescored, answer=answer, engine_ranks=ranks)
