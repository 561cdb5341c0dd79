"""An opensearch-py client whose searches are rescored, with no proxy."""

import asyncio
import copy
import inspect
import warnings
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from opensearchpy import RequestError, TransportError

from senserank.engine.cluster import Cluster
from senserank.engine.senders import client_sender, reply_in
from senserank.mappings.old_values import hide_old_values
from senserank.rescorer.dsl.answers import ABOUT_OUR_IDS
from senserank.rescorer.dsl.incoming import Request, caller_of, switches_in
from senserank.rescorer.dsl.rescorer import Attempt, Rescorer
from senserank.rescorer.dsl.routes import REASONS, RESCORABLE, Route, route_of
from senserank.rescorer.dsl.widen import Widening
from senserank.rescorer.plans import Call, OverLimit, Plan, Reply, drive, drive_async
from senserank.rescorer.profile_cache import DEFAULT_MEGABYTES
from senserank.rescorer.response_format import is_foreign
from senserank.semantics.ranking.window import CORE

Client = TypeVar("Client")
ClientAnswer = tuple[int, Mapping[str, str], str]  # as a client's connections give it

_reasons: ContextVar[tuple[str, ...]] = ContextVar("reasons", default=())


def wrap(
    client: Client,
    *,
    widen: Widening = False,
    window: int = CORE,
    cache_size: float = DEFAULT_MEGABYTES,
) -> Client:
    """Return a client that rescores, over the connections of an `OpenSearch` or `AsyncOpenSearch`.

    The engine's first `window` hits are put in a new order. With `widen=True`, queries also match
    by true synonyms. With "fallback", one that finds less than a page is followed by looser
    matches. Up to `cache_size` megabytes of profiles are kept in memory.
    """
    warnings.filterwarnings("ignore", ABOUT_OUR_IDS)
    wrapped: Any = copy.copy(client)
    wrapped.transport = _Transport(wrapped.transport, window, widen, cache_size)
    if hasattr(wrapped, "http"):  # it sends any request, through the client that made it
        wrapped.http = type(wrapped.http)(wrapped)
    return wrapped


def last_outcomes() -> list[str]:
    """Say for each search of this thread's or task's latest answer "rescored", or why not."""
    return list(_reasons.get())


class _Transport:
    """Runs the client's own logic of retries and decoding, on connections that rescore."""

    def __init__(self, own: Any, window: int, widen: Widening, cache_size: float) -> None:
        own = getattr(own, "_own", own)  # it may be wrapped already
        self._own: Any = own
        self._is_async = inspect.iscoroutinefunction(own.perform_request)
        self._loop: asyncio.AbstractEventLoop | None = None
        self.rescorer = Rescorer(
            Cluster("the cluster", client_sender(self._blocking)), window, widen, cache_size
        )

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "_own"), name)

    def perform_request(
        self, method: str, url: str, params: Any = None, *given: Any, **named: Any
    ) -> Any:
        """Send a request that may show documents through our connections."""
        path, _, query = url.partition("?")
        if route_of(method, path) is Route.OTHER:
            return self._own.perform_request(method, url, params, *given, **named)
        params = dict(parse_qsl(query, keep_blank_values=True)) | (params or {})
        return type(self._own).perform_request(self, method, path, params, *given, **named)

    def get_connection(self) -> "_Connection":
        if self._is_async:
            self._loop = asyncio.get_running_loop()
        kind = _AsyncConnection if self._is_async else _Connection
        return kind(self._own.get_connection(), self.rescorer)

    def mark_dead(self, connection: "_Connection") -> None:
        self._own.mark_dead(connection.own)

    def _blocking(self, *given: Any, **named: Any) -> ClientAnswer:
        """Send a request of ours to the store or a companion, from any thread."""
        if self._loop is None:
            return self._own.get_connection().perform_request(*given, **named)

        async def perform() -> ClientAnswer:
            return await self._own.get_connection().perform_request(*given, **named)

        return asyncio.run_coroutine_threadsafe(perform(), self._loop).result()


class _Connection:
    """One of the client's connections, on which searches are rescored."""

    def __init__(self, own: Any, rescorer: Rescorer) -> None:
        self.own, self._rescorer = own, rescorer

    def __hash__(self) -> int:  # so that the pool takes this for its own when it marks it live
        return hash(self.own)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.own

    def perform_request(self, method: str, url: str, params: Any, body: Any, **named: Any) -> Any:
        """Answer a request by rescoring, else with the engine's own answer."""

        def send(call: Call) -> Reply:
            try:
                return _reply_of(self.own.perform_request(**_arguments(call, named)))
            except TransportError as error:
                return Reply(*reply_in(error))

        params = _as_texts(params)
        attempt = drive(self._attempt(method, url, params, body, named), send)
        _reasons.set(tuple(attempt.settled(500)))  # in case the next line raises
        answer = _ours(attempt) or self.own.perform_request(method, url, params, body, **named)
        return _finished(attempt, answer)

    def _attempt(
        self, method: str, url: str, params: dict[str, str], body: Any, named: dict[str, Any]
    ) -> Plan[Attempt]:
        """Try to rescore a request, and raise the client's own error for a bad one."""
        route = route_of(method, url)
        headers = {name.lower(): value for name, value in _as_texts(named.get("headers")).items()}
        try:
            switches = switches_in(params, headers)
            if route not in RESCORABLE:
                return Attempt(REASONS.get(route, []))
            if is_foreign(headers.get("accept", "")):
                return Attempt(["format"])
            caller = caller_of(headers.items())
            request = Request(url, params, body or b"", switches, caller)
            return (yield from self._rescorer.attempt(request))
        except OverLimit as error:
            raise RequestError(error.status, str(error), None) from None


class _AsyncConnection(_Connection):
    """The same for an asynchronous client."""

    async def perform_request(
        self, method: str, url: str, params: Any, body: Any, **named: Any
    ) -> Any:
        async def send(call: Call) -> Reply:
            try:
                return _reply_of(await self.own.perform_request(**_arguments(call, named)))
            except TransportError as error:
                return Reply(*reply_in(error))

        params = _as_texts(params)
        attempt = await drive_async(self._attempt(method, url, params, body, named), send)
        _reasons.set(tuple(attempt.settled(500)))
        answer = _ours(attempt) or await self.own.perform_request(
            method, url, params, body, **named
        )
        return _finished(attempt, answer)


def _as_texts(values: Mapping[str, Any] | None) -> dict[str, str]:
    """Spell the values of parameters or headers as they are sent."""

    def text(value: Any) -> str:
        if isinstance(value, bytes):
            return value.decode()
        return str(value).lower() if isinstance(value, bool) else str(value)

    return {name: text(value) for name, value in (values or {}).items()}


def _arguments(call: Call, named: dict[str, Any]) -> dict[str, Any]:
    """Turn a call of ours into the arguments of a connection's `perform_request`."""
    headers = {name.lower(): value for name, value in (named.get("headers") or {}).items()}
    headers["content-type"] = "application/x-ndjson" if call.is_lines else "application/json"
    return {
        **{"method": call.method, "url": call.path, "params": call.parameters, "body": call.body},
        **{"timeout": named.get("timeout"), "headers": headers},
    }


def _reply_of(answer: ClientAnswer) -> Reply:
    status, headers, text = answer
    return Reply(status, text.encode(errors="surrogatepass"), list(headers.items()))


def _ours(attempt: Attempt) -> ClientAnswer | None:
    """Return our own answer, if there is one, as a connection would give it."""
    reply = attempt.reply
    return reply and (reply.status, dict(reply.headers), reply.body.decode(errors="surrogatepass"))


def _finished(attempt: Attempt, answer: ClientAnswer) -> ClientAnswer:
    """Note the outcome for `last_outcomes`, and hide old values in the engine's answer."""
    status, headers, text = answer
    _reasons.set(tuple(attempt.settled(status)))
    if attempt.reply is None:
        text = hide_old_values(text.encode(errors="surrogatepass")).decode(errors="surrogatepass")
    return status, headers, text
