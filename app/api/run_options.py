"""The arguments that `index`, `enrich` and `unenrich` share."""

from pathlib import Path

from senserank.indexer.jobs.runner import RunOptions
from senserank.indexer.readers.corpus import PathName


def run_options(
    broker: str | None,
    rate: float | None,
    rejects: PathName | None,
    progress: bool,
    processes: int | None = None,
) -> RunOptions:
    """Bundle the arguments that say how a job runs."""
    return RunOptions(broker, rate, None if rejects is None else Path(rejects), progress, processes)
