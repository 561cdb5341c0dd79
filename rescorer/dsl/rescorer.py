"""The one entry point of the proxy and of wrapped clients: a search or multi-search in."""

import logging
import re
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.mappings.old_values import hide_old_values
from senserank.rescorer import response_format
from senserank.rescorer.catalog import Scope
from senserank.rescorer.dsl.answers import (
    Rescored,
    answer_from,
    as_count,
    in_engines_order,
)
from senserank.rescorer.dsl.bundles import in_step
from senserank.rescorer.dsl.engine_ranks import with_engine_ranks
from senserank.rescorer.dsl.fallback import with_fallback
from senserank.rescorer.dsl.incoming import Request
from senserank.rescorer.dsl.query_text import QueryText
from senserank.rescorer.dsl.routes import without_template
from senserank.rescorer.dsl.tasks import has_lexicon_words, task_for
from senserank.rescorer.dsl.templates import rendered
from senserank.rescorer.dsl.widen import FALLBACK, Widener, Widening, add_synonyms, check_widening
from senserank.rescorer.dsl.wrappers import unwrapped
from senserank.rescorer.fetch import Fetcher
from senserank.rescorer.pipeline import Pipeline
from senserank.rescorer.plans import Declined, Headers, OverLimit, Plan, Refused, Reply, ask
from senserank.rescorer.profile_cache import DEFAULT_MEGABYTES
from senserank.rescorer.request import Search, read_count, read_search
from senserank.semantics.errors import InputError
from senserank.semantics.ranking.window import CORE

log = logging.getLogger(__name__)

RESCORED, FAILED, ENGINE_ERROR = "rescored", "failed", "engine-error"
MAX_WINDOW = 1000

_LARGE_ANSWER = 500_000  # bytes; filtering one would block an event loop
# Where the engine's reason may repeat the user's words.
_QUOTED = re.compile(r"[\[\"'].*", re.DOTALL)
_EMPTY_TEMPLATE = b'{"source":{"size":0,"query":{"match_none":{}}}}'


@dataclass(frozen=True)
class Attempt:
    """What came of trying to rescore. With no reply, the request goes to the engine as it is."""

    reasons: list[str]  # one for each search
    reply: Reply | None = None
    failure: Exception | None = None

    def settled(self, status: int) -> list[str]:
        """Return the reasons, once the engine's status shows whose failure it was."""
        if self.failure is None:
            return self.reasons
        if status >= 400:
            return [ENGINE_ERROR]
        is_bug = not isinstance(self.failure, Refused | EngineError | InputError | OSError)
        cause = str(self.failure) or repr(self.failure)
        if isinstance(self.failure, Refused):
            log.debug(cause)
            cause = _QUOTED.sub("…", cause)
        log.warning(f"Rescoring failed: {cause}", exc_info=self.failure if is_bug else None)
        return [FAILED]


class Rescorer:
    """Rescores requests in query DSL. Safe to share between threads.

    `cluster` reads the store and the companions.
    """

    def __init__(
        self,
        cluster: Cluster,
        window: int = CORE,
        widen: Widening = False,
        cache_size: float = DEFAULT_MEGABYTES,
    ) -> None:
        check_window(window)
        check_widening(widen)
        self._cluster = cluster
        self.pipeline, self.window, self._widen = Pipeline(cluster, cache_size), window, widen
        self.catalog = self.pipeline.catalog

    def attempt(self, request: Request) -> Plan[Attempt]:
        """Try to rescore a request, and say why not if it can't. Raises only OverLimit."""
        try:
            response_format.check(request.parameters)
            if request.is_multi_search:
                reasons, answer, headers = yield from self._several(request)
            else:
                rescored = yield from self.rescore(request)
                reasons, answer, headers = (
                    [rescored.kept_order or RESCORED],
                    rescored.answer,
                    rescored.headers,
                )
            if answer is None:
                return Attempt(reasons)
            body = hide_old_values(wire.encode(answer))
            formatted = partial(response_format.formatted, body, request.parameters)
            body = (yield formatted) if len(body) > _LARGE_ANSWER else formatted()
            return Attempt(reasons, Reply(200, body, headers))
        except OverLimit:
            raise
        except Exception as error:
            return given_up(error)

    def rescore(self, request: Request) -> Plan[Rescored]:
        """Rescore one search. Raises Declined where the engine's own answer has to stand."""
        if not request.switches.get("rescore", True):
            raise Declined("switched-off")
        path, parameters, body = without_template(request.path), request.parameters, request.body
        widen = request.switches.get("widen", self._widen)
        if path.endswith("_count"):
            try:
                search = read_count(path, parameters, body)
            except Declined as declined:
                raise (declined if widen else Declined("no-hits-asked")) from None
            return as_count((yield from self._search(search, widen, request)))
        if path == request.path.rstrip("/"):
            search = read_search(path, parameters, body)
            return (yield from self._search(search, widen, request))
        search = read_search(path, *(yield from rendered(parameters, body, self._cluster)))
        rescored = yield from self._search(search, widen, request)
        return replace(rescored, answer=rescored.answer | {"status": 200})

    def _search(self, search: Search, widen: Widening, request: Request) -> Plan[Rescored]:
        """Answer a plain search, widened in this way."""
        scope = Scope(search.path, search.parameters, search.body.get("pit"), request.caller)
        if search.keeps_order and not widen and not (yield from self._is_steered(scope, search)):
            raise Declined(search.keeps_order)
        search = _with_words(search)
        if widen == FALLBACK:
            rescored = yield from with_fallback(search, partial(self._answer, scope))
        else:
            rescored = yield from self._answer(scope, search, add_synonyms if widen else None)
        if request.switches.get("ranks"):
            rescored = yield from with_engine_ranks(rescored, search, self.window)
        return rescored

    def _is_steered(self, scope: Scope, search: Search) -> Plan[bool]:
        """Whether the index's lexicon lets a search that keeps its order match more."""
        try:
            search = _with_words(search)
            return has_lexicon_words(search, (yield from self.catalog.target(scope)))
        except (Declined, Refused):
            return False

    def _answer(self, scope: Scope, search: Search, widener: Widener | None) -> Plan[Rescored]:
        """Run a search through the pipeline or, if it keeps its order, only widen it."""
        task = partial(task_for, search, window=self.window, widener=widener)
        if search.keeps_order:  # it must match the same documents however it is sorted or counted
            widened = task((yield from self.catalog.target(scope))).search
            fetcher = Fetcher(widened, {}, by_doc_values=False, resends=False)
            envelope = yield from fetcher.rest(search.start, search.size, search.after)
            return in_engines_order(envelope, widened)
        started = time.monotonic()
        return answer_from((yield from self.pipeline.run(scope, task)), started)

    def _several(self, request: Request) -> Plan[tuple[list[str], Any, Headers]]:
        """Rescore each search of a multi-search, and send the declined ones on together."""
        pairs = request.line_pairs()
        started = time.monotonic()
        plans = [self._one_of(request, *pair) for pair in pairs]
        results: list[Any] = yield from in_step(plans, request.path, request.parameters)
        left = [row for row, result in enumerate(results) if isinstance(result, Attempt)]
        if len(left) == len(pairs) and not any(result.failure for result in results):
            return [result.reasons[0] for result in results], None, ()
        reasons, answers = [RESCORED] * len(pairs), list(results)
        headers: Headers = ()
        notes: dict[str, str] = {}  # our own headers, from any of the searches
        for row, result in enumerate(results):
            if isinstance(result, Rescored):
                answers[row], headers = result.answer | {"status": 200}, result.headers
                notes |= {name: value for name, value in headers if name.startswith("x-senserank-")}
                reasons[row] = result.kept_order or RESCORED
        if left:
            plain = {
                k: v for k, v in request.parameters.items() if k not in response_format.PARAMETERS
            }
            body = b"".join(b"%b\n%b\n" % pairs[row] for row in left)
            if request.path.rstrip("/").endswith("/template"):
                # The engine refuses the whole request unless one template can be rendered.
                body += b"%b\n%b\n" % (pairs[left[0]][0], _EMPTY_TEMPLATE)
            reply = yield from ask(request.path.rstrip("/"), plain, body)
            theirs = wire.decode(reply.body, _Answers)
            headers = reply.headers
            for row, answer in zip(left, theirs.responses[: len(left)], strict=True):
                answers[row] = answer
                (reasons[row],) = results[row].settled(500 if "error" in answer else 200)
        took = int(1000 * (time.monotonic() - started))
        headers = [*(pair for pair in headers if pair[0] not in notes), *notes.items()]
        return reasons, {"took": took, "responses": answers}, headers

    def _one_of(self, request: Request, header: bytes, body: bytes) -> Plan[Rescored | Attempt]:
        """Rescore one search of a multi-search, given its header line and its body."""
        try:
            rescored = yield from self.rescore(request.single(header, body))
            return replace(rescored, ranking=None)  # or all windows would stay in memory
        except OverLimit:
            raise
        except Exception as error:
            return given_up(error)


class _Answers(msgspec.Struct):
    responses: list[dict[str, msgspec.Raw]]


def _with_words(search: Search) -> Search:
    """Unwrap a search's query. Raises Declined if it has no words, which spares it a lookup."""
    query = unwrapped(search.body.get("query"))
    QueryText(query, None)
    return replace(search, body=search.body | {"query": query})


def check_window(window: int) -> None:
    """Raise InputError for a window outside the limits."""
    if not 1 <= window <= MAX_WINDOW:
        raise InputError(f"the window is {window:,}; it must be from 1 to {MAX_WINDOW:,}")


def given_up(error: Exception) -> Attempt:
    """Turn an exception into the reason for passing a request through."""
    return Attempt([str(error)]) if isinstance(error, Declined) else Attempt([FAILED], None, error)
