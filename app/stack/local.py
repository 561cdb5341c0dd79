"""Starting, finding and stopping the private OpenSearch."""

import contextlib
import json
import logging
import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import psutil
from filelock import FileLock
from platformdirs import user_data_path

from senserank.engine.cluster import Cluster
from senserank.engine.errors import EngineError
from senserank.stack.account import as_server_account, hand_over, make_reachable_folder

log = logging.getLogger(__name__)

_HOST = "127.0.0.1"
_START_SECONDS = 180
_STOP_SECONDS = 60


class LocalStack:
    def __init__(self, home: Path | None = None) -> None:
        chosen = home or os.environ.get("SENSERANK_HOME") or user_data_path("senserank")
        self.home = Path(chosen).absolute()

    @property
    def folder(self) -> Path:
        return (self.home / "stack").resolve()

    @property
    def is_installed(self) -> bool:
        return (self.folder / "installed").exists()

    @property
    def url(self) -> str | None:
        """Where it listens, if it runs."""
        return f"http://{_HOST}:{self._number('port')}" if self._process() else None

    def up(self) -> str:
        """Install and start it as needed, and wait until it answers."""
        if os.name != "posix":
            raise EngineError("the local stack needs Linux or macOS; give --url")
        self.home.mkdir(parents=True, exist_ok=True)
        with FileLock(self.home / "lock"):
            if not self.is_installed:
                self._install()
            if not self._process():
                self._launch()
            return self._wait()

    def down(self) -> bool:
        """Stop it and keep its data. Returns whether it was running."""
        if not self.is_installed:
            return False
        with FileLock(self.home / "lock"):
            process = self._process()
            if process is None:
                return False
            deadline = time.monotonic() + _STOP_SECONDS
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
                # Where no init reaps orphans it stays a zombie, and `wait` would never return.
                while not _has_ended(process):
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.1)
            return True

    def _install(self) -> None:
        from senserank.stack.installing import install_opensearch

        log.info("Installing OpenSearch from conda-forge (once, 400 MB)")
        make_reachable_folder(self.home / "stack")
        previous = os.umask(0o022)  # the server may be another account
        try:
            install_opensearch(self.folder / "env")
            (self._distribution / "plugins").mkdir(exist_ok=True)  # it won't start without
        finally:
            os.umask(previous)
        config = self.folder / "config"
        shutil.copytree(self._distribution / "config", config, dirs_exist_ok=True)
        (config / "opensearch.yml").write_text(json.dumps(self._settings()))
        (self.folder / "installed").touch()

    @property
    def _distribution(self) -> Path:
        return self.folder / "env" / "libexec" / "opensearch"

    def _settings(self) -> dict[str, object]:
        return {
            "cluster.name": "senserank-local",
            "discovery.type": "single-node",
            "network.host": _HOST,
            "transport.port": 0,
            # A laptop's disk is often over 90% full with gigabytes to spare.
            "cluster.routing.allocation.disk.watermark.low": "1gb",
            "cluster.routing.allocation.disk.watermark.high": "500mb",
            "cluster.routing.allocation.disk.watermark.flood_stage": "200mb",
        }

    def _launch(self) -> None:
        log.info("Starting the local OpenSearch")
        folder = self.folder
        logs = self._distribution / "logs"  # its JVM options name this folder
        for writable in (folder / "config", folder / "data", logs):
            hand_over(writable)
        port = _free_port(self._number("port"))
        (folder / "port").write_text(str(port))
        environment = {
            "PATH": os.environ.get("PATH", os.defpath),
            "LANG": "C.UTF-8",
            "OPENSEARCH_HOME": str(self._distribution),
            "OPENSEARCH_JAVA_HOME": str(folder / "env" / "lib" / "jvm"),
            "OPENSEARCH_JAVA_OPTS": os.environ.get("OPENSEARCH_JAVA_OPTS", ""),
            "OPENSEARCH_PATH_CONF": str(folder / "config"),
        }
        with (folder / "console.log").open("wb") as console:
            process = subprocess.Popen(
                [self._distribution / "bin" / "opensearch", self._marker, f"-Ehttp.port={port}"],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **as_server_account(),
            )
        (folder / "pid").write_text(str(process.pid))

    @property
    def _marker(self) -> str:
        """The argument that tells our server from a stranger who now has its process id."""
        return f"-Epath.data={self.folder / 'data'}"

    def _number(self, name: str) -> int:
        try:
            return int((self.folder / name).read_text())
        except (FileNotFoundError, ValueError):
            return 0

    def _process(self) -> psutil.Process | None:
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._number("pid"))
            for _ in range(3):  # the command line is empty for an instant while it becomes Java
                if arguments := process.cmdline():
                    return process if self._marker in arguments else None
                time.sleep(0.02)
        return None

    def _wait(self) -> str:
        deadline = time.monotonic() + _START_SECONDS
        while (url := self.url) and time.monotonic() < deadline:
            with contextlib.suppress(EngineError):
                health = Cluster.at(url).request("GET", ("_cluster", "health"), pauses=())
                is_recovering = health["initializing_shards"] or health["number_of_pending_tasks"]
                if health["status"] != "red" or (health["active_shards"] and not is_recovering):
                    return url
            time.sleep(0.2)
        outcome = f"was not ready after {_START_SECONDS} s" if url else "stopped while starting"
        raise EngineError(f"the local OpenSearch {outcome}; see {self.folder / 'console.log'}")


def _has_ended(process: psutil.Process) -> bool:
    return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1


def _free_port(preferred: int) -> int:
    """The last run's port if it is free, so that the URL lasts."""
    try:
        probe = socket.create_server((_HOST, preferred))
    except OSError:
        probe = socket.create_server((_HOST, 0))
    with probe:
        return probe.getsockname()[1]
