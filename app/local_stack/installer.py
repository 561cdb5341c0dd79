"""Installs a server's packages from conda-forge."""

from pathlib import Path

from rattler import VirtualPackage, install, solve

from senserank.engine.errors import EngineError
from senserank.semantics.coroutines import run_to_end


def install_packages(title: str, packages: tuple[str, ...], prefix: Path) -> None:
    """Install conda packages into the folder `prefix`. `title` names them in an error."""

    async def run() -> None:
        records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, show_progress=False)

    try:
        run_to_end(run())
    except Exception as error:  # rattler's errors have no common base
        raise EngineError(
            f"cannot install {title} from conda-forge ({error}); check the network"
        ) from error
