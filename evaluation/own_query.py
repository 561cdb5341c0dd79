"""Sends an application's own request to its index, as it is and by the code that the proxy runs."""

import logging
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from urllib.parse import quote

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.engine.search import search_whole
from senserank.evaluation.metrics import DEPTH
from senserank.rescorer.dsl.incoming import Request
from senserank.rescorer.dsl.rescorer import FAILED, RESCORED, Rescorer
from senserank.rescorer.dsl.widen import FALLBACK, Widening
from senserank.rescorer.fetch import Found
from senserank.rescorer.pipeline import Ranking
from senserank.rescorer.plans import Declined, drive_on
from senserank.rescorer.request import BESIDES, SHOWING, USUAL_SIZE
from senserank.rescorer.request_template import RequestTemplate
from senserank.semantics.errors import InputError
from senserank.semantics.ranking.window import CORE

log = logging.getLogger(__name__)

REFUSED = "refused"  # the outcome of a query that the engine takes for a bad request
_THREADS = 3  # while one query is scored, others wait for the engine
_NOT_SENT = SHOWING | BESIDES | {"from"}  # these do not change the order


@dataclass(frozen=True)
class OwnQuery:
    """An application's request, and the options that the proxy would have."""

    template: RequestTemplate
    name: str  # of the template, for the output
    window: int = CORE
    widen: Widening = False


@dataclass(frozen=True)
class Answers:
    """The ids of one query's hits, without senserank and with it."""

    engine: list[str]
    senserank: list[str]
    outcome: str  # as the proxy's header names it


def answers_of(
    cluster: Cluster,
    index: str,
    own: OwnQuery,
    queries: Mapping[str, str],
    keep: Callable[[str, Ranking], None] | None = None,
) -> dict[str, Answers]:
    """Run each query both ways. `keep` is given the id and the scored window of each.

    Raises InputError if the engine refuses all of them.
    """
    rescorer, refusals = Rescorer(cluster, own.window, own.widen), []
    path = f"/{quote(index, safe='')}/_search"

    def answers(key: str) -> Answers:
        body = {k: v for k, v in own.template.body(queries[key]).items() if k not in _NOT_SENT}
        size = str(body.get("size"))
        page_size = int(size) if size.isdigit() else USUAL_SIZE
        body |= {"size": DEPTH, "_source": False}
        try:
            by_engine = [hit.id for hit in search_whole(cluster, index, body)]
        except EngineError as error:
            if error.status != 400 and "maxClauseCount" not in str(error):
                raise
            refusals.append(f"{queries[key]!r}: {error}")
            return Answers([], [], REFUSED)
        request = Request(path, {}, wire.encode(body))
        if own.widen == FALLBACK and len(by_engine) >= page_size:
            request = request.switched(widen=False)  # the application's own page is full
        try:
            rescored = drive_on(cluster, rescorer.rescore(request))
        except Declined as declined:
            return Answers(by_engine, by_engine, str(declined))
        except EngineError as error:
            if error.status not in (400, 500):
                raise
            return Answers(by_engine, by_engine, FAILED)
        if keep and rescored.ranking:
            keep(key, rescored.ranking)
        hits = wire.decode(wire.encode(rescored.hits), list[Found])
        return Answers(by_engine, [hit.id for hit in hits], rescored.kept_order or RESCORED)

    log.info(f"Running {len(queries):,} queries with {own.name}, as it is and rescored")
    with ThreadPoolExecutor(1 if cluster.is_borrowed else _THREADS) as threads:
        found = dict(zip(queries, threads.map(answers, queries), strict=True))
    if len(refusals) == len(queries):
        raise InputError(f"the engine refuses {own.name}, as for {refusals[0]}")
    if refusals:
        log.warning(f"The engine refuses {len(refusals):,} queries, such as {min(refusals)}")
    return found


def not_rescored(answers: Mapping[str, Answers]) -> dict[str, int]:
    """Count the queries that kept the engine's order, by their reason."""
    outcomes = Counter(item.outcome for item in answers.values() if item.outcome != RESCORED)
    return dict(outcomes.most_common())
