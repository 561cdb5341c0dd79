"""Installing OpenSearch and a JDK from conda-forge."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rattler import VirtualPackage, install, solve

from senserank.engine.errors import EngineError

PACKAGES = ("opensearch ==3.5.0", "openjdk 21.*")


def install_opensearch(prefix: Path) -> None:
    async def run() -> None:
        records = await solve(["conda-forge"], PACKAGES, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, show_progress=False)

    try:
        with ThreadPoolExecutor(1) as thread:  # the caller's may run an event loop, as notebooks do
            thread.submit(asyncio.run, run()).result()
    except Exception as error:  # rattler's errors have no common base
        raise EngineError(
            f"cannot install OpenSearch from conda-forge ({error}); "
            "check the network, or give --url"
        ) from error
