"""How `enrich` scales with cores, in threads and in processes. It needs Linux.

With py-spy installed, it also shows what share of a job's CPU time its first process spends under
the interpreter's lock. No number of cores makes the job faster than 1 ÷ that share.
"""

import os
import resource
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bench import PREFIX, SENSERANK, Bench, run
from synthetic import ABSTRACTS, saved, spliced

from senserank.mappings.companion import companion_name

HEADER = ("documents", "work done in", "cores", "documents a second", "share under the job's lock")
SPLICED = 50_000
SAMPLES_PER_SECOND = 100
PY_SPY = shutil.which("py-spy", path=Path(sys.executable).parent) or shutil.which("py-spy")


def rows(bench: Bench) -> Iterator[tuple[str, ...]]:
    available = sorted(os.sched_getaffinity(0))
    counts = sorted({min(2**power, len(available)) for power in range(7)})
    corpora = {
        "abstracts": saved(bench.scratch / "cores.jsonl", spliced(bench.data, ABSTRACTS, SPLICED)),
        "product titles": bench.data / "everyday" / "homedepot" / "corpus.jsonl",
    }
    for kind, corpus in corpora.items():
        bench.index(corpus, "cores")
        documents = bench.client.count(index=PREFIX + "cores")["count"]
        for way in ("threads", "processes"):
            for count in counts:
                command = _enrich(bench, count if way == "processes" else 0)
                with _only(available[:count]):
                    before = _cpu_seconds()
                    rate = documents / run(*command).seconds
                    spent = _cpu_seconds() - before
                share = ""
                if PY_SPY and count == counts[-1]:
                    command = _enrich(bench, count if way == "processes" else 0)
                    share = f"{_locked_seconds(command, bench.scratch) / spent:.0%}"
                yield kind, way, str(count), f"{rate:,.0f}", share
        bench.delete("cores")


def _enrich(bench: Bench, processes: int) -> tuple[object, ...]:
    """Drop the companion, and return the command that makes it again with the same model."""
    bench.client.indices.delete(index=companion_name(PREFIX + "cores"))
    bench.settle()
    return *SENSERANK, "enrich", "--index", PREFIX + "cores", "--processes", processes


@contextmanager
def _only(cores: list[int]) -> Iterator[None]:
    """Hold new processes to these cores. The engine may still use all."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def _cpu_seconds() -> float:
    """Of the commands that have ended, with their own processes."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _locked_seconds(command: tuple[object, ...], scratch: Path) -> float:
    """For which a command's first process holds the interpreter's lock."""
    stacks = scratch / "stacks.txt"
    options = "--gil", "--nonblocking", "--rate", SAMPLES_PER_SECOND, "--format", "raw"
    run(PY_SPY, "record", *options, "--output", stacks, "--", *command)
    lines = stacks.read_text().splitlines()
    return sum(int(line.rpartition(" ")[2]) for line in lines) / SAMPLES_PER_SECOND
