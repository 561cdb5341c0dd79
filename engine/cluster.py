"""Requests to one cluster, through an opensearch-py client's connections."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote, urlsplit

import msgspec
from opensearchpy import OpenSearch, exceptions

from senserank.engine.errors import EngineError, reason_of

BRIEF_PAUSES = (0.1, 0.4)
PATIENT_PAUSES = (0.2, 0.5, 1, 2, 4, 8, 15, 30)  # outlasts a burst of 429s or a node's restart
BUSY_STATUSES = (429, 502, 503, 504)
_GREETING_SECONDS = 10
_REQUEST_SECONDS = 120


def attempts(pauses: Sequence[float]) -> Iterator[bool]:
    """Yields whether this attempt is the last, and sleeps between attempts."""
    for pause in pauses:
        yield False
        time.sleep(pause)
    yield True


class Cluster:
    """Bypasses the client's JSON layer, which would rewrite the numbers in users' documents."""

    def __init__(self, client: OpenSearch) -> None:
        self._transport = client.transport
        connection = self._transport.get_connection()
        self.url = f"{connection.host}{connection.url_prefix}"  # holds no credentials

    @classmethod
    def at(cls, url: str) -> Self:
        # The cause of a failure may quote a password.
        with suppress(ValueError, TypeError, exceptions.ImproperlyConfigured):
            parts = urlsplit(url if "://" in url else f"http://{url}")
            # The client reads a mistyped scheme as plain HTTP, and half a password as a path.
            if parts.scheme in ("http", "https") and parts.netloc.count("@") == url.count("@"):
                return cls(OpenSearch(url))
        raise EngineError(
            "the URL is not of the form http[s]://[user:password@]host:port, "
            "with any / ? or # in the password percent-encoded"
        )

    def version(self) -> str:
        """Also the check that a search engine answers here, and soon."""
        try:
            with suppress(msgspec.DecodeError, KeyError, TypeError, AttributeError):
                greeting = self._send("GET", "/", None, {}, _GREETING_SECONDS)
                version = msgspec.json.decode(greeting)["version"]
                return f"{version.get('distribution', 'elasticsearch')} {version['number']}"
        except EngineError as error:
            if error.status in (None, 401, 403, *BUSY_STATUSES):
                raise
        raise EngineError(f"{self.url} answers, but not as a search engine does")

    def request(
        self,
        method: str,
        path: Sequence[str],
        body: Any = None,
        *,
        reply: Any = Any,
        pauses: Sequence[float] = BRIEF_PAUSES,
        **parameters: str,
    ) -> Any:
        """Send a request that is safe to repeat. `bytes` go as they are, as JSON lines."""
        target = "/" + "/".join(quote(part, safe="") for part in path)
        for is_last in attempts(pauses):
            try:
                answer = self._send(method, target, body, parameters, _REQUEST_SECONDS)
                break
            except EngineError as error:
                if is_last or error.status not in (None, *BUSY_STATUSES):
                    raise
        try:
            return msgspec.json.decode(answer, type=reply)
        except msgspec.DecodeError as error:
            raise EngineError(f"{self.url} gave an unexpected answer: {error}") from error

    def get(self, *path: str, **parameters: str) -> Any:
        """The reply, or None if there is no such thing."""
        try:
            return self.request("GET", path, reply=Any, pauses=BRIEF_PAUSES, **parameters)
        except EngineError as error:
            if error.status == 404:
                return None
            raise

    def _send(
        self, method: str, target: str, body: Any, parameters: dict[str, str], seconds: int
    ) -> str:
        is_lines = isinstance(body, bytes)
        try:
            _, _, answer = self._transport.get_connection().perform_request(
                method,
                target,
                parameters,
                body if is_lines or body is None else msgspec.json.encode(body),
                timeout=seconds,
                headers={"content-type": f"application/{'x-ndjson' if is_lines else 'json'}"},
            )
        except exceptions.ConnectionError as error:
            cause = getattr(error.info, "__cause__", None) or error.info
            raise EngineError(f"cannot reach the cluster at {self.url}: {cause}") from error
        except exceptions.TransportError as error:
            details = error.info.get("error") if isinstance(error.info, dict) else None
            raise EngineError(
                f"{self.url} answered {error.status_code}: {reason_of(details or error.error)}",
                int(error.status_code),
            ) from error
        return answer
