"""One HTTP request and its response, over ASGI."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any
from urllib.parse import parse_qsl

from senserank.engine import wire
from senserank.rescorer.plans import Headers, OverLimit, Reply
from senserank.rescorer.proxy.capacity import SMALL_BODY, Capacity

UPLOAD_SECONDS = 60  # of silence
JSON = ("content-type", "application/json; charset=UTF-8")

# These belong to one connection, not to the message.
HOP_BY_HOP = {
    *("connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection"),
    *("te", "trailer", "transfer-encoding", "upgrade", "expect", "http2-settings"),
}
PACKINGS = ("gzip", "x-gzip", "deflate")


class Abandoned(Exception):
    """The caller has gone."""


class Exchange:
    """One request of a caller, and the means to answer it."""

    def __init__(
        self,
        scope: dict[str, Any],
        receive: Callable[[], Awaitable[Any]],
        send: Callable[[Any], Awaitable[None]],
        memory: Capacity,
    ) -> None:
        self._memory, self._held_bytes, self._taken_bytes = memory, 0, 0
        self._receive, self._send = receive, send
        self.method: str = scope["method"]
        self.path: str = scope["raw_path"].decode("latin-1")
        self.query: str = scope["query_string"].decode("latin-1")
        self.pairs = [(k.decode(), v.decode(errors="replace")) for k, v in scope["headers"]]
        self.headers = dict(self.pairs)
        self.status: int | None = None  # of the response, once that has begun
        self.searches: list[dict[str, Any]] = []  # for the access log

    @cached_property
    def parameters(self) -> dict[str, str]:
        """The parameters of the URL."""
        return dict(parse_qsl(self.query, keep_blank_values=True))

    @property
    def has_body(self) -> bool:
        """Whether the headers announce a body."""
        return "transfer-encoding" in self.headers or self.headers.get("content-length", "0") != "0"

    @property
    def is_signed(self) -> bool:
        """Whether an AWS signature covers the request, so that it must not change."""
        by_header = self.headers.get("authorization", "").startswith("AWS4-")
        return by_header or "x-amz-signature=" in self.query.lower()

    async def chunks(self) -> AsyncIterator[bytes]:
        """Yield the body as it arrives."""
        more = self.has_body
        while more:
            try:
                async with asyncio.timeout(UPLOAD_SECONDS):
                    message = await self._receive()
            except TimeoutError:
                raise OverLimit(f"the body stalled for {UPLOAD_SECONDS} s", 408) from None
            if message["type"] == "http.disconnect":
                raise Abandoned
            more = message.get("more_body", False)
            yield message["body"]

    async def body(self, limit: int) -> bytes:
        """Return the whole body as it came, packed or not. Refuses more than `limit` bytes."""
        _check_size(int(self.headers.get("content-length", 0)), limit)
        body = bytearray()
        async for chunk in self.chunks():
            body += chunk
            _check_size(len(body), limit)
            self._hold(len(chunk))
        return bytes(body)

    def _hold(self, size: int) -> None:
        """Account for more bytes of the body in memory."""
        self._held_bytes += size
        if (due := self._held_bytes - SMALL_BODY - self._taken_bytes) > 0:
            self._memory.take(due)
            self._taken_bytes += due

    def close(self) -> None:
        """Give back the memory that its body took."""
        self._memory.give_back(self._taken_bytes)

    @asynccontextmanager
    async def while_caller_waits(self) -> AsyncIterator[None]:
        """Cancel the work within, and raise Abandoned, if the caller goes. Read the body first."""

        async def watch() -> None:
            while (await self._receive())["type"] != "http.disconnect":
                pass
            scope.reschedule(0)

        watcher = asyncio.create_task(watch())
        try:
            async with asyncio.timeout(None) as scope:
                yield
        except TimeoutError:
            if scope.expired():
                raise Abandoned from None
            raise
        finally:
            watcher.cancel()

    def json_in(self, body: bytes, limit: int) -> bytes | None:
        """Unpack a JSON body. Returns None for anything else, which the engine must judge."""
        packing = self.headers.get("content-encoding", "identity").lower()
        if body and "json" not in self.headers.get("content-type", "").lower():
            return None
        if packing not in PACKINGS or not body:
            return body if packing == "identity" or not body else None
        unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
        try:
            unpacked = unpacker.decompress(body, limit + 1)
        except zlib.error:
            return None
        _check_size(len(unpacked), limit)
        self._hold(len(unpacked))
        return unpacked if unpacker.eof and not unpacker.unused_data else None

    async def respond(self, reply: Reply, more: Headers = ()) -> None:
        """Send a whole response, with `more` headers."""
        headers = [pair for pair in reply.headers if pair[0].lower() != "content-length"]
        await self.begin(reply.status, [*headers, *more, ("content-length", str(len(reply.body)))])
        await self.write(reply.body, is_last=True)

    async def begin(self, status: int, headers: Headers) -> None:
        """Send the status and headers of a response."""
        self.status = status
        kept = ((name.lower(), value) for name, value in headers)
        encoded = [(k.encode(), v.encode("latin-1")) for k, v in kept if k not in HOP_BY_HOP]
        await self._send({"type": "http.response.start", "status": status, "headers": encoded})

    async def write(self, chunk: bytes, *, is_last: bool = False) -> None:
        """Send a part of the response's body."""
        await self._send({"type": "http.response.body", "body": chunk, "more_body": not is_last})


def error_reply(status: int, reason: str) -> Reply:
    """Build an error in the engine's form, with the `message` that Cohere's clients read."""
    cause = {"type": "senserank_exception", "reason": reason}
    body = {"error": {"root_cause": [cause], **cause}, "status": status, "message": reason}
    return Reply(status, wire.encode(body), [JSON])


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise OverLimit(f"the body is larger than the proxy's limit of {limit:,} bytes", 413)
