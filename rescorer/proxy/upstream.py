"""Requests to the one cluster, each with the credentials of the caller that it is made for."""

import zlib
from typing import Any
from urllib.parse import urlencode

import aiohttp
from yarl import URL

from senserank.engine.endpoint import Endpoint
from senserank.rescorer.plans import Call, Headers, Reply
from senserank.rescorer.proxy.exchange import HOP_BY_HOP, PACKINGS, Exchange

CONNECT_SECONDS = 10
OTHER_SECONDS = 3600  # of silence: a reindex or a merge may take long
_MAX_CONNECTIONS = 1000
_ABOUT_THE_BODY = {"content-length", "content-encoding", "content-type", "accept-encoding"}


class Upstream:
    """The proxy's connections to the cluster."""

    def __init__(self, endpoint: Endpoint, search_seconds: float) -> None:
        self._url = endpoint.url  # and not its credentials
        self._searching = aiohttp.ClientTimeout(search_seconds, sock_connect=CONNECT_SECONDS)
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=_MAX_CONNECTIONS, ssl=endpoint.tls() or True),
            cookie_jar=aiohttp.DummyCookieJar(),  # or one caller's would go with another's request
            skip_auto_headers=("Accept", "Accept-Encoding", "Content-Type", "User-Agent"),
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=OTHER_SECONDS),
            auto_decompress=False,
        )

    async def close(self) -> None:
        """Close all connections."""
        await self._session.close()

    async def call(self, caller: Headers, call: Call) -> Reply:
        """Send a request of our own making, with the caller's headers from `identity_of`."""
        accepted = next((value for name, value in caller if name == "accept"), "")
        # Elasticsearch wants a body to name the version that its client accepts.
        kind = accepted if "compatible-with" in accepted else "application/json"
        kind = kind.replace("json", "x-ndjson") if call.is_lines else kind
        headers = [*caller, ("content-type", kind)]
        target = _target(call.path, urlencode(call.parameters))
        async with self._open(call.method, target, headers, call.body, self._searching) as response:
            return Reply(response.status, await response.read(), _headers_of(response))

    async def fetch(self, exchange: Exchange, body: Any, *, is_search: bool) -> Reply:
        """Send the caller's own request, and return the whole answer unpacked."""
        headers = _forwarded(exchange, set() if exchange.is_signed else {"accept-encoding"})
        limit = self._searching if is_search else self._session.timeout
        target = _target(exchange.path, exchange.query)
        async with self._open(exchange.method, target, headers, body, limit) as response:
            content, answered = await response.read(), _headers_of(response)
            if content and response.headers.get("content-encoding") in PACKINGS:
                content = zlib.decompress(content, zlib.MAX_WBITS | 32)
                answered = [pair for pair in answered if pair[0].lower() != "content-encoding"]
            return Reply(response.status, content, answered)

    async def relay(self, exchange: Exchange, body: Any) -> None:
        """Send the caller's own request, and stream both bodies through."""
        headers = _forwarded(exchange, set())
        target, limit = _target(exchange.path, exchange.query), self._session.timeout
        async with self._open(exchange.method, target, headers, body, limit) as response:
            await exchange.begin(response.status, _headers_of(response))
            is_last = False
            while not is_last:
                chunk = await response.content.readany()
                await exchange.write(chunk, is_last=(is_last := response.content.at_eof()))

    def _open(self, method: str, target: str, headers: Headers, body: Any, timeout: Any) -> Any:
        # A target begins with a slash, so nothing in it can name another host.
        url = URL(self._url + target, encoded=True)
        return self._session.request(
            method, url, headers=headers, data=body or None, timeout=timeout, allow_redirects=False
        )


def _target(path: str, query: str) -> str:
    return f"{path}?{query}" if query else path


def identity_of(exchange: Exchange) -> Headers:
    """Return the caller's headers, less those about its body. Any may be a credential."""
    return _forwarded(exchange, _ABOUT_THE_BODY)


def _forwarded(exchange: Exchange, dropped: set[str]) -> list[tuple[str, str]]:
    """Return the caller's headers that go on to the engine, less the `dropped` ones."""
    dropped = dropped | HOP_BY_HOP | (set() if exchange.is_signed else {"host"})
    return [(name, value) for name, value in exchange.pairs if name not in dropped]


def _headers_of(response: aiohttp.ClientResponse) -> list[tuple[str, str]]:
    return [(name.decode(), value.decode("latin-1")) for name, value in response.raw_headers]
