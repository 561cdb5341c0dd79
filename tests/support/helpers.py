"""What several test files share."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import NamedTuple

from senserank.local_stack.services import LocalStack
from senserank.semantics.profiles import profile_texts
from senserank.semantics.ranking.queries import read_queries
from senserank.semantics.ranking.window import Window

SENSERANK = [sys.executable, "-m", "senserank"]
OPENSEARCH = os.environ.get("SENSERANK_TEST_OPENSEARCH", "3.5.0")


# Java's optimising compiler would take half of a short-lived server's CPU time.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def messages(self):
        """Standard error, without the line that names the cluster."""
        return [line for line in self.err.splitlines() if not line.startswith("Cluster: ")]

    @property
    def error(self):
        """The one line that a failed command must end with, having printed no result."""
        assert (self.status, self.out, len(self.messages)) == (1, "", 1), self
        assert self.messages[0].startswith("Error: "), self
        return self.messages[0]

    @property
    def json_lines(self):
        assert self.status == 0, self
        return [json.loads(line) for line in self.out.split("\n") if line]


def run_process(*arguments, **options):
    command = [*SENSERANK, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    return Outcome(done.returncode, done.stdout, done.stderr)


class StackForTests(LocalStack):
    """Of the chosen version, with a folder for snapshots."""

    packages = (f"opensearch =={OPENSEARCH}", *LocalStack.packages[1:])

    def _command(self, port):
        command, environment = super()._command(port)
        return [*command, f"-Epath.repo={self.folder / 'data' / 'snapshots'}"], environment


@contextmanager
def private_stack(home, kind=StackForTests):
    stack = kind(home)
    try:
        yield stack
    finally:
        stack.down()
        if stack.folder.exists():
            shutil.rmtree(stack.folder)  # for root it may lie outside the home
        shutil.rmtree(home)


@contextmanager
def refusing_url():
    """A port that is ours, so that nothing else answers on it, but that we don't listen on."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


@contextmanager
def started(*command, **environment):
    """In a process group of its own, which ends with the block."""
    process = subprocess.Popen(
        list(map(str, command)),
        env={**os.environ, **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )
    try:
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        process.stdout.close()


def write_lines(path, lines):
    """A string is written as it is, anything else as JSON."""
    texts = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    path.write_text("".join(f"{text}\n" for text in texts), "utf-8")
    return path


def query_of(text, model):
    (query,) = read_queries([text], model)
    return query


def window_of(query, texts, model):
    return Window(query_of(query, model), profile_texts(texts, model), model)


def write_collection(folder, documents, queries, judgments):
    """In BEIR's layout."""
    (folder / "qrels").mkdir(parents=True)
    write_lines(folder / "corpus.jsonl", documents)
    write_lines(folder / "queries.jsonl", [{"_id": k, "text": t} for k, t in queries.items()])
    rows = [f"{q}\t{d}\t{grade}" for q, grades in judgments.items() for d, grade in grades.items()]
    write_lines(folder / "qrels" / "test.tsv", ["query-id\tcorpus-id\tscore", *rows])
    return folder


def ids_of(hits):
    return [hit.id for hit in hits]


def stored_ids(client, index):
    found = client.search(index=index, body={"size": 10_000, "_source": False})
    return {hit["_id"] for hit in found["hits"]["hits"]}


class Cell(NamedTuple):
    count: int
    prominent: int
    is_concept: bool


def cells_of(profiles):
    """Each profile as a plain dictionary, by feature."""
    table = profiles.table
    columns = (table.counts.tolist(), table.prominent_counts.tolist(), table.is_concept.tolist())
    cells = list(zip(table.features.tolist(), map(Cell, *columns), strict=True))
    return [dict(cells[start:end]) for start, end in pairwise(table.offsets)]
