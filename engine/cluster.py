"""Requests to one cluster, repeated while it is busy."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar
from urllib.parse import quote, urlencode

import msgspec

from senserank.engine import wire
from senserank.engine.endpoint import Endpoint
from senserank.engine.errors import BUSY_STATUSES, STOPPED, EngineError, Unreadable, reason_in
from senserank.engine.senders import Sender, client_sender, own_sender
from senserank.engine.serverless import check_not_serverless

if TYPE_CHECKING:
    from opensearchpy import OpenSearch

BRIEF_PAUSES = (0.1, 0.4)
PATIENT_PAUSES = (0.2, 0.5, 1, 2, 4, *[8] * 14)  # outlasts a burst of 429s or a node's restart
_GREETING_SECONDS = 10
_REQUEST_SECONDS = 120

T = TypeVar("T")


@dataclass(frozen=True)
class Cluster:
    """A connection to one cluster, and how long to retry while it is busy."""

    url: str  # holds no credentials
    send: Sender
    pauses: Sequence[float] = BRIEF_PAUSES
    stop: threading.Event = field(default_factory=threading.Event)  # set it to end all retries
    is_borrowed: bool = False  # the caller's client, which by default keeps just one connection

    @classmethod
    def at(cls, place: str | Endpoint) -> Self:
        """Connect to an endpoint. A bare URL gets no credentials from the environment."""
        endpoint = Endpoint.parse(place, {}) if isinstance(place, str) else place
        return cls(endpoint.url, own_sender(endpoint))

    @classmethod
    def of(cls, client: "OpenSearch") -> Self:
        """Send requests over the connections of the caller's own opensearch-py client."""
        pick = client.transport.get_connection
        connection = pick()
        sender = client_sender(lambda *given, **named: pick().perform_request(*given, **named))
        return cls(f"{connection.host}{connection.url_prefix}", sender, is_borrowed=True)

    def patient(self) -> Self:
        """Return a copy that retries for two minutes, as a job should."""
        return replace(self, pauses=PATIENT_PAUSES, stop=threading.Event())

    def once(self) -> Self:
        """Return a copy that never retries."""
        return replace(self, pauses=())

    def greeting(self) -> tuple[int, bytes]:
        """Return any answer to `GET /`, but raise EngineError for a product that we can't use."""
        status, answer = self._try("GET", "/", None, "application/json", _GREETING_SECONDS)
        check_not_serverless(self.url, status, answer)
        return status, answer

    def version(self) -> str:
        """Return the engine's name and version, and so check that an engine answers here."""
        status, answer = self.greeting()
        if status == 403:  # asking takes a cluster-wide right, which isn't worth demanding
            return "version not shown to this credential"
        if status in (401, *BUSY_STATUSES):
            raise self.refusal(status, answer)
        with suppress(msgspec.DecodeError, KeyError, TypeError, AttributeError):
            version = wire.decode(answer)["version"]
            return f"{version.get('distribution', 'elasticsearch')} {version['number']}"
        raise EngineError(f"{self.url} answers, but not as a search engine does")

    def retrying(self, work: Callable[[], T]) -> T:
        """Call `work`, and again after each pause while it fails in a way that may pass."""
        pauses = iter(self.pauses)
        while not self.stop.is_set():
            try:
                return work()
            except EngineError as error:
                if not error.may_pass or (pause := next(pauses, None)) is None:
                    raise
            self.stop.wait(pause)
        raise EngineError("the job was stopped", STOPPED)

    def request(
        self, method: str, path: Sequence[str], body: Any = None, *, reply: Any = Any, **query: str
    ) -> Any:
        """Send a request that is safe to repeat, and decode the answer as the type `reply`.

        A body of `bytes` goes as it is, as JSON lines. `query` holds the URL's parameters.
        """
        target = "/" + "/".join(quote(part, safe="") for part in path)
        target += f"?{urlencode(query)}" if query else ""
        answer = self.retrying(partial(self._send, method, target, body))
        try:
            return wire.decode(answer, reply)
        except (msgspec.DecodeError, RecursionError) as error:
            raise Unreadable(f"{self.url} gave an unexpected answer: {error}", 200) from error

    def get(self, *path: str, **query: str) -> Any:
        """Return the answer to a GET request, or None if there is no such thing."""
        try:
            return self.request("GET", path, reply=Any, **query)
        except EngineError as error:
            if error.status == 404:
                return None
            raise

    def refresh(self, index: str) -> None:
        """Make all writes to an index searchable."""
        self.request("POST", (index, "_refresh"))

    def exchange(self, method: str, target: str, body: bytes | None) -> tuple[int, bytes]:
        """Send JSON as it is. Returns the status and body of any answer but "busy"."""

        def attempt() -> tuple[int, bytes]:
            status, answer = self._try(method, target, body, "application/json", _REQUEST_SECONDS)
            if status in BUSY_STATUSES:
                raise self.refusal(status, answer)
            return status, answer

        return self.retrying(attempt)

    def refusal(self, status: int, answer: bytes) -> EngineError:
        """Build the error for an answer with a failure status."""
        return EngineError(f"{self.url} answered {status}: {reason_in(answer)}", status)

    def _send(self, method: str, target: str, body: Any) -> bytes:
        """Return the body of a successful answer, and raise EngineError for any other."""
        is_lines = isinstance(body, bytes)
        content = body if is_lines or body is None else wire.encode(body)
        kind = "application/x-ndjson" if is_lines else "application/json"
        status, answer = self._try(method, target, content, kind, _REQUEST_SECONDS)
        if status >= 300:
            raise self.refusal(status, answer)
        return answer

    def _try(
        self, method: str, target: str, body: bytes | None, kind: str, seconds: int
    ) -> tuple[int, bytes]:
        """Return the status and body of any answer, and raise EngineError if there is none."""
        try:
            return self.send(method, target, body, kind, seconds)
        except ConnectionError as error:
            is_untrusted = "unable to get local" in str(error)
            hint = "; for a private CA, give --ca-cert" if is_untrusted else ""
            raise EngineError(f"cannot reach the cluster at {self.url}: {error}{hint}") from error
