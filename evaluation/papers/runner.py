"""All the experiments, from one data folder into one folder of results."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from senserank.evaluation.papers import EXPERIMENT_NAMES, clustering, disambiguation, sememes
from senserank.evaluation.papers.results import Table, draw
from senserank.semantics.errors import InputError, check_choice

log = logging.getLogger(__name__)

MAX_SEEDS = 100


def run(data: Path, out: Path, names: Sequence[str], seeds: int) -> Iterator[Table]:
    """Run the named experiments, yield their tables, and write each `NAME.md` and `NAME.png`."""
    semcor, hownet = data / "senses" / "semcor-3.0.tar.xz", data / "hownet"
    paths = {name: data / "clustering" / f"{name}.jsonl" for name in clustering.SETS}
    chinese = data / "clustering" / "sogou.jsonl"

    @cache
    def sets() -> dict[str, clustering.LabelledSet]:
        """Read and profile the labelled sets, once for all the experiments."""
        return {name: clustering.LabelledSet.read(path, seeds) for name, path in paths.items()}

    experiments: dict[str, tuple[list[Path], Callable[[], list[Table]]]] = {
        "table-2": ([semcor], lambda: disambiguation.table_2(semcor, seeds)),
        "key-senses": ([*paths.values()], lambda: clustering.key_senses(sets())),
        "sigma": ([*paths.values()], lambda: clustering.sigma(sets())),
        "rank": ([*paths.values()], lambda: clustering.ranks(sets())),
        "methods": ([*paths.values()], lambda: clustering.methods(sets())),
        "sememes": ([chinese, hownet], lambda: sememes.by_classes(chinese, hownet, seeds)),
    }
    if not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"--seeds is {seeds}; it must be from 1 to {MAX_SEEDS}")
    for name in names:
        check_choice("experiment", name, EXPERIMENT_NAMES)
        for path in experiments[name][0]:
            if not path.exists():
                raise InputError(f"the experiment {name} needs {path}; see --only")
    out.mkdir(parents=True, exist_ok=True)
    for name in names:
        log.info(f"Running {name}")
        tables = experiments[name][1]()
        lines = (f"{line}\n" for table in tables for line in table.markdown())
        (out / f"{name}.md").write_text("".join(lines), "utf-8")
        draw(tables, out / f"{name}.png")
        yield from tables
