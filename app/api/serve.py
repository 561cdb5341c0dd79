"""`senserank.serve`, the Python form of the command `serve`."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from http import HTTPStatus
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread
from typing import TYPE_CHECKING, Literal

import msgspec
import uvicorn
from uvicorn.supervisors import Multiprocess

from senserank.api.connection import connect, named_url
from senserank.engine.cluster import Cluster
from senserank.engine.endpoint import Endpoint
from senserank.engine.errors import EngineError
from senserank.mappings.model_store import check_store
from senserank.rescorer.profile_cache import DEFAULT_MEGABYTES
from senserank.rescorer.proxy.settings import STANDARD_OUTPUT, USER_HEADER, Settings
from senserank.semantics.errors import InputError
from senserank.terminal import show_messages

if TYPE_CHECKING:
    from senserank.rescorer.proxy.application import Application

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 30
_IDLE_SECONDS = 120  # longer than clients and load balancers keep a connection
_HEALTH_CHECK_SECONDS = 60  # a worker process may be compiling
_BACKLOG = 2048  # connections that wait to be accepted
_MEGABYTE = 1e6
_SETTINGS_VARIABLE = "SENSERANK_SERVE"  # carries the settings to each worker process


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 9201,
    workers: int = 1,
    widen: bool | Literal["fallback"] = False,
    window: int = 100,
    enrich_writes: bool = False,
    cache_size: float = DEFAULT_MEGABYTES,
    index: str | None = None,
    max_body: float = 10,
    timeout: float = 60,
    shadow: bool = False,
    percent: float = 100,
    sticky_header: str = USER_HEADER,
    access_log: str | os.PathLike[str] | None = None,
    log_queries: bool = False,
    log_level: str = "info",
    url: str | None = None,
) -> None:
    """Run the proxy that rescores an application's own searches, until it is told to stop.

    :param host: The address to listen on.
    :param port: The port to listen on; 0 takes any free one.
    :param workers: The number of processes that serve.
    :param widen: True lets every search match by true synonyms too. "fallback" adds looser matches
        only to a search that finds less than a page.
    :param window: How many of the engine's best hits to rescore.
    :param enrich_writes: Whether to keep the companions of all enriched indexes current.
    :param cache_size: The megabytes of document profiles to keep in memory.
    :param index: The default index for the page and for reranking.
    :param max_body: The most megabytes in the body of a search.
    :param timeout: The seconds to wait for the cluster to answer a search.
    :param shadow: Whether to answer in the engine's order, and only log what would have moved.
    :param percent: The percentage of users whose searches are rescored.
    :param sticky_header: The header that tells users apart, so that each stays in one group.
    :param access_log: A file to add a line of JSON to for each request; "-" is standard output.
    :param log_queries: Whether those lines, and shadow mode's, have the user's words.
    :param log_level: The least of "debug", "info", "warning" and "error" that is logged.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    """
    url = named_url(url) or connect(None, None).url
    settings = Settings(
        url=url,
        index=index,
        window=window,
        widen=widen,
        cache_size=cache_size,
        max_body=int(max_body * _MEGABYTE),
        timeout=timeout,
        shadow=shadow,
        percent=percent,
        sticky_header=sticky_header,
        access_log=None if access_log is None else os.fspath(access_log),
        log_queries=log_queries,
        log_level=log_level,
    )
    _check_access_log(settings)
    _set_log_level(settings)
    endpoint = Endpoint.parse(url)
    with (
        _listening(host, port) as listener,
        TemporaryDirectory(prefix="senserank-") as metrics_folder,
    ):
        bound = f"[{host}]" if ":" in host else host
        address = f"http://{bound}:{listener.getsockname()[1]}"
        if endpoint.url in (address, address.replace("127.0.0.1", "localhost")):
            raise InputError("the proxy would send requests to itself; check --url and --port")
        _check_model_store(endpoint)
        log.info(f"Cluster: {endpoint.url}")
        log.info(f"Serving at {address}; the page is {address}/_senserank/")
        os.environ[_SETTINGS_VARIABLE] = msgspec.json.encode(settings).decode()
        if workers > 1:
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = metrics_folder
        with _watching(endpoint) if enrich_writes else nullcontext():
            _run(listener, workers)


def application() -> "Application":
    """Build the proxy from the settings in the environment. uvicorn calls it in each process."""
    from senserank.rescorer.proxy.application import Application

    settings = msgspec.json.decode(os.environ[_SETTINGS_VARIABLE], type=Settings)
    if not logging.getLogger("senserank").hasHandlers():  # as in a worker process
        show_messages()
        _set_log_level(settings)
    return Application(settings)


def _set_log_level(settings: Settings) -> None:
    logging.getLogger("senserank").setLevel(settings.log_level.upper())


def _check_access_log(settings: Settings) -> None:
    """Raise InputError now if the access log can't be written."""
    if settings.access_log not in (None, STANDARD_OUTPUT):
        try:
            Path(str(settings.access_log)).open("a").close()
        except OSError as error:
            raise InputError(f"cannot write {settings.access_log}: {error.strerror}") from error


def _run(listener: socket.socket, workers: int) -> None:
    """Serve on the socket with uvicorn, in this process or in several."""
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
        timeout_worker_healthcheck=_HEALTH_CHECK_SECONDS,
    )
    if workers > 1:
        Multiprocess(config, sockets=[listener]).run()
    else:
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _check_model_store(endpoint: Endpoint) -> None:
    """Raise EngineError now if the proxy would be unable to read models."""
    cluster = Cluster.at(endpoint)
    try:
        cluster.greeting()
        check_store(cluster)
    except EngineError as error:
        message = str(error)
        if error.status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            message += "; the proxy needs its own right to read the model store"
        raise EngineError(message, error.status) from error


@contextmanager
def _watching(endpoint: Endpoint) -> Iterator[None]:
    """Keep all companions current, in one thread of this process however many workers serve."""
    from senserank.indexer.jobs.watch import watch_all

    stop = Event()
    Thread(target=watch_all, args=(Cluster.at(endpoint), stop), daemon=True).start()
    try:
        yield
    finally:
        stop.set()


@contextmanager
def _listening(host: str, port: int) -> Iterator[socket.socket]:
    """Open the socket that all worker processes share."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, OverflowError) as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error}") from error
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        listener.set_inheritable(True)
        yield listener
