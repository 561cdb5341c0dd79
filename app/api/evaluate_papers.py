"""`senserank.evaluate_papers`, the Python form of the command `evaluate papers`."""

from collections.abc import Sequence
from pathlib import Path

from senserank.evaluation.papers import EXPERIMENT_NAMES, runner
from senserank.evaluation.papers.results import Table
from senserank.indexer.readers.corpus import PathName


def evaluate_papers(
    data: PathName, out: PathName, *, only: Sequence[str] = EXPERIMENT_NAMES, seeds: int = 5
) -> list[Table]:
    """Run the experiments of the three papers that senserank builds on.

    :param data: The folder with the data sets.
    :param out: The folder to write tables and figures to.
    :param only: The names of the experiments to run.
    :param seeds: How many runs to average over.
    :return: The tables that were written.
    """
    return list(runner.run(Path(data), Path(out), only, seeds))
