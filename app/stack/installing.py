"""Installing OpenSearch and a JDK from conda-forge."""

import asyncio
from pathlib import Path

from rattler import VirtualPackage, install, solve

from senserank.engine.errors import EngineError

PACKAGES = ("opensearch ==3.5.0", "openjdk 21.*")


def install_opensearch(prefix: Path) -> None:
    async def run() -> None:
        records = await solve(["conda-forge"], PACKAGES, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, show_progress=False)

    try:
        asyncio.run(run())
    except Exception as error:  # rattler's errors have no common base
        raise EngineError(
            f"cannot install OpenSearch from conda-forge ({error}); "
            "check the network, or give --url"
        ) from error
