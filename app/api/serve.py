"""The Python equivalent of `serve`."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import TYPE_CHECKING

import msgspec
import uvicorn
from uvicorn.supervisors import Multiprocess

from senserank.api.connection import connect, named_url
from senserank.engine.cluster import Cluster
from senserank.engine.endpoint import Endpoint
from senserank.engine.errors import EngineError
from senserank.mappings.model_store import check_store
from senserank.rescorer.profile_cache import DEFAULT_MEGABYTES
from senserank.rescorer.proxy.settings import Settings
from senserank.semantics.errors import InputError
from senserank.terminal import show_messages

if TYPE_CHECKING:
    from senserank.rescorer.proxy.application import Application

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 30
_IDLE_SECONDS = 120  # longer than clients and load balancers keep a connection
_SETTINGS = "SENSERANK_SERVE"  # how they reach each worker process


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 9201,
    workers: int = 1,
    widen: bool = False,
    window: int = 100,
    enrich_writes: bool = False,
    cache_size: float = DEFAULT_MEGABYTES,
    index: str | None = None,
    max_body: float = 10,
    timeout: float = 60,
    url: str | None = None,
) -> None:
    """Run the rescoring proxy until it is told to stop. Sizes are in megabytes.

    With `enrich_writes` it also keeps the companions of all enriched indexes current.
    """
    url = named_url(url) or connect(None, None).url
    settings = Settings(url, index, window, widen, cache_size, int(max_body * 1e6), timeout)
    endpoint = Endpoint.parse(url)
    with _listening(host, port) as listener, TemporaryDirectory(prefix="senserank-") as counts:
        bound = f"[{host}]" if ":" in host else host
        address = f"http://{bound}:{listener.getsockname()[1]}"
        if endpoint.url in (address, address.replace("127.0.0.1", "localhost")):
            raise InputError("the proxy would send requests to itself; check --url and --port")
        _check(endpoint)
        log.info(f"Cluster: {endpoint.url}")
        log.info(f"Serving at {address}; the page is {address}/_senserank/")
        os.environ[_SETTINGS] = msgspec.json.encode(settings).decode()
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = counts
        with _watching(endpoint) if enrich_writes else nullcontext():
            _run(listener, workers)


def application() -> "Application":
    from senserank.rescorer.proxy.application import Application

    if not logging.getLogger("senserank").hasHandlers():  # as in a worker process
        show_messages()
    return Application(msgspec.json.decode(os.environ[_SETTINGS], type=Settings))


def _run(listener: socket.socket, workers: int) -> None:
    config = uvicorn.Config(
        f"{__name__}:application",
        factory=True,
        workers=workers,
        log_level="warning",
        access_log=False,
        proxy_headers=False,
        server_header=False,
        date_header=False,
        ws="none",
        lifespan="on",
        timeout_keep_alive=_IDLE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        timeout_worker_healthcheck=60,  # it may be compiling
    )
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _check(endpoint: Endpoint) -> None:
    try:
        check_store(Cluster.at(endpoint))
    except EngineError as error:
        hint = "; the proxy needs its own right to read the model store" * (
            error.status in (401, 403)
        )
        raise EngineError(f"{error}{hint}", error.status) from error


@contextmanager
def _watching(endpoint: Endpoint) -> Iterator[None]:
    """In this process alone, however many workers serve."""
    from senserank.indexer.jobs.watch import watch_all

    stop = Event()
    Thread(target=watch_all, args=(Cluster.at(endpoint), stop), daemon=True).start()
    try:
        yield
    finally:
        stop.set()


@contextmanager
def _listening(host: str, port: int) -> Iterator[socket.socket]:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener.set_inheritable(True)
        yield listener
