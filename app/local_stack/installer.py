"""Installs a server's packages from conda-forge."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rattler import VirtualPackage, install, solve

from senserank.engine.errors import EngineError


def install_packages(title: str, packages: tuple[str, ...], prefix: Path) -> None:
    """Install conda packages into the folder `prefix`. `title` names them in an error."""

    async def run() -> None:
        records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, show_progress=False)

    try:
        with ThreadPoolExecutor(1) as thread:  # the caller's may run an event loop, as notebooks do
            thread.submit(asyncio.run, run()).result()
    except Exception as error:  # rattler's errors have no common base
        raise EngineError(
            f"cannot install {title} from conda-forge ({error}); check the network"
        ) from error
