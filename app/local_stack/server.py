"""Installs, starts, finds and stops a server from conda-forge that runs in the background."""

import contextlib
import logging
import os
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import psutil
from filelock import FileLock
from platformdirs import user_data_path

from senserank.engine.errors import EngineError
from senserank.local_stack.account import as_server_account, make_reachable_folder

log = logging.getLogger(__name__)

HOST = "127.0.0.1"
_START_SECONDS = 180
_STOP_SECONDS = 60
_POLL_SECONDS = 0.1
_COMMAND_LINE_TRIES = 250  # on a busy machine that instant is long
_COMMAND_LINE_PAUSE_SECONDS = 0.02


class Server(ABC):
    """A local server. Its folder holds its programs, its data, its port and its process id."""

    title: str
    folder_name: str
    scheme: str
    packages: tuple[str, ...]

    def __init__(self, home: Path | None = None) -> None:
        chosen = home or os.environ.get("SENSERANK_HOME") or user_data_path("senserank")
        self.home = Path(chosen).absolute()

    @property
    def folder(self) -> Path:
        """The server's own folder, within SENSERANK_HOME."""
        return (self.home / self.folder_name).resolve()

    @property
    def is_installed(self) -> bool:
        """Whether an installation ran to its end."""
        return (self.folder / "installed").exists()

    @property
    def url(self) -> str | None:
        """The URL that it listens on, or None if it isn't running."""
        return f"{self.scheme}://{HOST}:{self._number('port')}" if self._process() else None

    def up(self) -> str:
        """Install and start it as needed, wait until it answers, and return its URL."""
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
                    time.sleep(_POLL_SECONDS)
            return True

    @property
    @abstractmethod
    def _marker(self) -> str:
        """The argument that tells our server from another process that reuses its process id."""

    @abstractmethod
    def _configure(self) -> None:
        """Write the server's configuration, once, after it is installed."""

    @abstractmethod
    def _command(self, port: int) -> tuple[list[Any], dict[str, str]]:
        """Return the arguments and the environment that start it on `port`."""

    @abstractmethod
    def _is_ready(self, url: str) -> bool:
        """Tell whether the server can take requests yet."""

    def _install(self) -> None:
        from senserank.local_stack.installer import install_packages

        log.info(f"Installing {self.title} from conda-forge (once)")
        make_reachable_folder(self.home / self.folder_name)
        previous = os.umask(0o022)  # the server may be another account
        try:
            install_packages(self.title, self.packages, self.folder / "env")
            self._configure()
        finally:
            os.umask(previous)
        (self.folder / "installed").touch()

    def _launch(self) -> None:
        """Start it in a session of its own, so that it outlives this process."""
        log.info(f"Starting the local {self.title}")
        folder, port = self.folder, _free_port(self._number("port"))
        (folder / "port").write_text(str(port))
        arguments, environment = self._command(port)
        with (folder / "console.log").open("wb") as console:
            process = subprocess.Popen(
                arguments,
                cwd=folder,
                env={"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8", **environment},
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                **as_server_account(),
            )
        (folder / "pid").write_text(str(process.pid))

    def _number(self, name: str) -> int:
        """Read the number in a file of the folder, such as "port". It is 0 if there is none."""
        try:
            return int((self.folder / name).read_text())
        except (FileNotFoundError, ValueError):
            return 0

    def _process(self) -> psutil.Process | None:
        """Find the server's process, if it is running."""
        with contextlib.suppress(psutil.Error):
            process = psutil.Process(self._number("pid"))
            # The command line is empty for an instant while the start script becomes Java.
            for _ in range(_COMMAND_LINE_TRIES):
                if arguments := process.cmdline():
                    return process if self._marker in arguments else None
                if process.status() == psutil.STATUS_ZOMBIE:
                    break
                time.sleep(_COMMAND_LINE_PAUSE_SECONDS)
        return None

    def _wait(self) -> str:
        """Wait until it is ready, and return its URL."""
        deadline = time.monotonic() + _START_SECONDS
        while (url := self.url) and time.monotonic() < deadline:
            with contextlib.suppress(EngineError):
                if self._is_ready(url):
                    return url
            time.sleep(_POLL_SECONDS)
        outcome = f"was not ready after {_START_SECONDS} s" if url else "stopped while starting"
        raise EngineError(f"the local {self.title} {outcome}; see {self.folder / 'console.log'}")


def _has_ended(process: psutil.Process) -> bool:
    """Tell whether all the threads of a process have ended, though no parent has reaped it."""
    return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1


def _free_port(preferred: int) -> int:
    """Return `preferred` if it is free, so that the URL stays the same, or else any free port."""
    try:
        probe = socket.create_server((HOST, preferred))
    except OSError:
        probe = socket.create_server((HOST, 0))
    with probe:
        return probe.getsockname()[1]
