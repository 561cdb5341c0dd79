"""One HTTP exchange: over our own connections, or over those of the caller's client."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import msgspec
import urllib3

from senserank.engine.endpoint import Endpoint

if TYPE_CHECKING:
    from opensearchpy import TransportError

# Method, path with query, body, content type and seconds → status and body. Raises ConnectionError.
Sender = Callable[[str, str, bytes | None, str, float], tuple[int, bytes]]

_KEPT_CONNECTIONS = 32


def own_sender(endpoint: Endpoint) -> Sender:
    """Return a sender with a connection pool of its own."""
    tls = {"ssl_context": context} if (context := endpoint.tls()) else {}
    pool = urllib3.connection_from_url(endpoint.url, maxsize=_KEPT_CONNECTIONS, **tls)
    prefix = urlsplit(endpoint.url).path
    identity = {"authorization": endpoint.authorization} if endpoint.authorization else {}

    def send(
        method: str, target: str, body: bytes | None, kind: str, seconds: float
    ) -> tuple[int, bytes]:
        headers = {"content-type": kind, **identity}
        try:
            reply = pool.urlopen(
                method, prefix + target, body, headers, False, redirect=False, timeout=seconds
            )
        except urllib3.exceptions.HTTPError as error:
            raise ConnectionError(str(error.__cause__ or error)) from error
        return reply.status, reply.data

    return send


def client_sender(perform_request: Callable[..., Any]) -> Sender:
    """Return a sender that uses a connection of opensearch-py.

    It bypasses the client's JSON layer, which would rewrite the numbers in users' documents.
    """
    from opensearchpy import TransportError

    def send(
        method: str, target: str, body: bytes | None, kind: str, seconds: float
    ) -> tuple[int, bytes]:
        try:
            status, _, text = perform_request(
                method, target, None, body, timeout=seconds, headers={"content-type": kind}
            )
        except TransportError as error:
            return reply_in(error)
        return status, text.encode(errors="surrogatepass")

    return send


def reply_in(error: "TransportError") -> tuple[int, bytes]:
    """Return the status and body of the answer that opensearch-py turned into an exception."""
    if not isinstance(error.status_code, int):
        cause = getattr(error.info, "__cause__", None) or error.info
        raise ConnectionError(str(cause)) from error
    is_json = isinstance(error.info, dict)
    return error.status_code, msgspec.json.encode(error.info) if is_json else error.error.encode()
