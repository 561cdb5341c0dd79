"""The ASGI application: which request goes where."""

import asyncio
import gc
import logging
import sys
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import nullcontext
from functools import partial
from typing import Any
from urllib.parse import unquote

import aiohttp

from senserank.engine import wire
from senserank.engine.cluster import Cluster
from senserank.engine.endpoint import Endpoint
from senserank.engine.errors import EngineError
from senserank.mappings.model_store import check_store
from senserank.mappings.old_values import hide_old_values
from senserank.rescorer.dsl.incoming import SWITCHES, Request, caller_of, switches_in
from senserank.rescorer.dsl.rescorer import Attempt, Rescorer
from senserank.rescorer.dsl.routes import REASONS, RESCORABLE, Route, route_of
from senserank.rescorer.plans import OverLimit, Plan, Refused, Reply, drive_async
from senserank.rescorer.proxy import bearer_keys, page, page_comparison, page_indexes
from senserank.rescorer.proxy import rerank as reranking
from senserank.rescorer.proxy.capacity import MAX_LARGE_BODIES, MAX_RERANKS, MAX_RESCORED, Capacity
from senserank.rescorer.proxy.exchange import JSON, Abandoned, Exchange, error_reply
from senserank.rescorer.proxy.reports import Reports
from senserank.rescorer.proxy.rollout import Held, held_back
from senserank.rescorer.proxy.settings import Settings
from senserank.rescorer.proxy.shadow import Shadow
from senserank.rescorer.proxy.upstream import Upstream, identity_of
from senserank.rescorer.response_format import is_foreign
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)

OUR_PATH = "/_senserank"
_HEALTH_SECONDS = 5
_GC_ALLOCATIONS = 20_000  # a search makes thousands of objects, and hardly any cycle
_SWITCH_SECONDS = 0.0002  # the longest that another thread's Python code keeps a request waiting
_OUR_PARAMETERS = tuple(f"senserank_{name}" for name in SWITCHES)


class Application:
    """The proxy, as uvicorn calls it."""

    def __init__(self, settings: Settings) -> None:
        self._settings, self._endpoint = settings, Endpoint.parse(settings.url)
        self._cluster = Cluster.at(self._endpoint)
        self._rescorer = Rescorer(
            self._cluster, settings.window, settings.widen, settings.cache_size
        )
        self._reports = Reports(settings)
        self._metrics = self._reports.metrics
        self._shadow: Shadow | None = None
        self._upstream: Upstream
        self._memory = Capacity(MAX_LARGE_BODIES * settings.max_body, "large requests")
        self._searches = Capacity(MAX_RESCORED, "searches")
        self._reranks = Capacity(MAX_RERANKS, "requests to rerank")
        self._rerank_thread = ThreadPoolExecutor(1)  # so that reranks take turns, batch by batch

    async def __call__(self, scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["type"] == "lifespan":
            return await self._live(receive, send)
        exchange, start = Exchange(scope, receive, send, self._memory), time.perf_counter()
        is_ours = exchange.path in reranking.PATHS or f"{exchange.path}/".startswith(f"{OUR_PATH}/")
        route = route_of(exchange.method, exchange.path)
        try:
            _check_path(exchange.path)
            await (self._serve_own(exchange) if is_ours else self._serve(exchange, route))
        except Abandoned:
            pass
        except OverLimit as error:
            await exchange.respond(error_reply(error.status, str(error)))
        except (aiohttp.ClientError, OSError, EngineError, InputError) as error:
            await self._fail(exchange, error)
        finally:
            exchange.close()
        kind = "own" if is_ours else route.name.lower()
        return self._reports.finished(exchange, kind, time.perf_counter() - start)

    async def _live(self, receive: Any, send: Any) -> None:
        """Open connections and warm up at the start, and close them at the end."""
        await receive()
        self._upstream = Upstream(self._endpoint, self._settings.timeout)
        if self._settings.shadow:
            self._shadow = Shadow(self._rescorer, self._reports)
        try:
            await asyncio.to_thread(self._rescorer.pipeline.warm_up)
        except (EngineError, InputError) as error:
            log.warning(f"No model is loaded yet: {error}")
        gc.freeze()  # or each full collection would go through all of Numba's objects
        gc.set_threshold(_GC_ALLOCATIONS)
        sys.setswitchinterval(_SWITCH_SECONDS)
        await send({"type": "lifespan.startup.complete"})
        await receive()
        if self._shadow:
            await self._shadow.close()
        await self._upstream.close()
        await send({"type": "lifespan.shutdown.complete"})

    async def _serve(self, exchange: Exchange, route: Route) -> None:
        """Answer a request that is meant for the engine."""
        if route in RESCORABLE:
            return await self._search(exchange)
        body = exchange.chunks() if exchange.has_body else None
        if route is Route.OTHER:
            return await self._upstream.relay(exchange, body)
        reply = await self._upstream.fetch(exchange, body, is_search=False)
        reasons = REASONS.get(route)
        outcome = self._reports.outcomes(exchange, [], reasons, reply.status) if reasons else []
        return await exchange.respond(reply._replace(body=hide_old_values(reply.body)), outcome)

    async def _search(self, exchange: Exchange) -> None:
        """Answer a search: rescored if possible, else as the engine does."""
        body = await exchange.body(self._settings.max_body)
        request = self._request(exchange, body)
        searches = (request or Request(exchange.path, {}, b"")).searches()
        user = exchange.headers.get(self._settings.sticky_header.lower())
        held = request and held_back(request, user, self._settings)
        async with exchange.while_caller_waits():
            attempt = await self._attempt(exchange, request, [held] * len(searches) if held else [])
            if (reply := attempt.reply) is None:
                reply = await self._upstream.fetch(exchange, body, is_search=True)
                reply = reply._replace(body=hide_old_values(reply.body))
        reasons = attempt.settled(reply.status)
        outcome = self._reports.outcomes(exchange, searches, reasons, reply.status)
        await exchange.respond(reply, outcome)
        if self._shadow and request and Held.SHADOW in reasons and reply.status == 200:
            self._shadow.follow(request, partial(self._upstream.call, identity_of(exchange)))

    async def _attempt(
        self, exchange: Exchange, request: Request | None, held: list[Held]
    ) -> Attempt:
        """Try to rescore a request, unless the rollout has `held` its searches back."""
        if exchange.is_signed:
            return Attempt(["aws-signature"])
        if request is None:
            return Attempt(["not-json"])
        if is_foreign(exchange.headers.get("accept", "")):
            return Attempt(["format"])
        if held or self._searches.is_full:
            return Attempt([reason.value for reason in held] or ["busy"])
        with self._searches.one():
            return await self._drive(exchange, self._rescorer.attempt(request))

    def _request(self, exchange: Exchange, body: bytes) -> Request | None:
        """Unpack a search for the rescorer. Returns None if its body is not JSON."""
        parameters = exchange.parameters
        switches = switches_in(parameters, exchange.headers)
        if switches and not exchange.is_signed:
            pieces = exchange.query.split("&")
            exchange.query = "&".join(p for p in pieces if p.split("=")[0] not in _OUR_PARAMETERS)
        if (content := exchange.json_in(body, self._settings.max_body)) is None:
            return None
        caller = caller_of(identity_of(exchange))
        return Request(exchange.path, parameters, content, switches, caller)

    async def _serve_own(self, exchange: Exchange) -> None:
        """Answer a request for the page, for reranking, or for health and metrics."""
        settings, rescorer, name = self._settings, self._rescorer, exchange.path[len(OUR_PATH) :]
        plan: Plan[Reply]
        is_rerank = exchange.path in reranking.PATHS
        if is_rerank and exchange.method == "POST":
            exchange.pairs = bearer_keys.unwrapped(exchange.pairs)
            body = await exchange.body(settings.max_body)
            content = exchange.json_in(body, settings.max_body) or body
            caller = caller_of(identity_of(exchange))
            plan = reranking.rerank(content, rescorer.catalog, settings.index, caller)
        elif name == "/compare" and exchange.method in ("GET", "POST"):
            # A cluster with CORS rules would take the proxy's own page for a foreign site.
            exchange.pairs = [pair for pair in exchange.pairs if pair[0] != "origin"]
            template = await exchange.body(settings.max_body)
            caller = caller_of(identity_of(exchange))
            plan = page_comparison.compare(rescorer, exchange.parameters, template, caller)
        elif is_rerank or exchange.method not in ("GET", "HEAD"):
            raise OverLimit(f"{exchange.method} is not allowed here", 405)
        elif name == "/":
            plan = page.page(exchange.parameters.get("index") or settings.index)
        elif name == "/indexes":
            plan = page_indexes.names(rescorer.catalog, settings.index)
        elif name == "/examples":
            plan = page_indexes.examples(rescorer.catalog, exchange.parameters.get("index", ""))
        else:
            return await exchange.respond(await self._without_caller(name, exchange.query))
        try:
            with self._reranks.one() if is_rerank else nullcontext():
                async with exchange.while_caller_waits():
                    threads = self._rerank_thread if is_rerank else None
                    reply = await self._drive(exchange, plan, threads)
        except Refused as refusal:  # with its challenge, so that a browser asks for the password
            reply = refusal.reply
        return await exchange.respond(reply)

    async def _without_caller(self, name: str, query: str) -> Reply:
        """Answer those of our paths that need no credential."""
        if name == "":
            return Reply(
                302, b"", [("location", f"_senserank/?{query}" if query else "_senserank/")]
            )
        if name == "/metrics":
            return self._metrics.reply()
        if name != "/health":
            return error_reply(404, f"there is no such page; see {OUR_PATH}/")
        try:
            async with asyncio.timeout(_HEALTH_SECONDS):
                await asyncio.to_thread(check_store, self._cluster.once())
        except (EngineError, TimeoutError):
            return error_reply(503, "the model store does not answer")
        return self._health()

    async def _drive(
        self, exchange: Exchange, plan: Plan[Any], threads: Executor | None = None
    ) -> Any:
        """Run a plan, with the caller's headers on each of its calls."""
        return await drive_async(plan, partial(self._upstream.call, identity_of(exchange)), threads)

    def _health(self) -> Reply:
        """Say whether any index has stopped being rescored. Its searches are still answered."""
        stopped = self._reports.alarms.current()
        answer = {"status": "degraded", "not_rescored": stopped} if stopped else {"status": "ok"}
        return Reply(200, wire.encode(answer), [JSON])

    async def _fail(self, exchange: Exchange, error: Exception) -> None:
        """Answer a request for which the cluster, or the caller's upload, has failed."""
        if isinstance(cause := error.__cause__, Abandoned | OverLimit):  # while the body streamed
            reply = error_reply(408, str(cause))
        else:
            # Not the exception's repr, which would show the caller's headers.
            log.warning(f"{self._endpoint.url} did not answer: {type(error).__name__} {error}")
            self._metrics.unreachable.inc()
            if isinstance(error, TimeoutError):
                reply = error_reply(504, "the cluster did not answer in time")
            else:
                reply = error_reply(502, "the cluster did not answer")
        if exchange.status is None:  # otherwise the server cuts the connection, as it should
            await exchange.respond(reply)


def _check_path(path: str) -> None:
    """Refuse a path with `..`, which behind a gateway could lead outside the cluster."""
    if not path.startswith("/") or "#" in path or ".." in map(unquote, path.split("/")):
        raise OverLimit("the path must begin with a slash, and have no `..` in it")
