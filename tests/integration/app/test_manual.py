"""The manual: its commands print what it shows, and its links and source paths lead somewhere.

A `sh` block holds commands that must succeed. A `console` block holds commands after `$ `, each
followed by its standard output, in which a line `...` stands for any lines.
"""

import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

import pytest
from helpers import started, wait_until

import senserank

ROOT = Path(__file__).parents[3]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# The commands that are not run, and why. Every other one is.
SKIPPED = {
    "make install": "it installs; the tests run in what it made",
    ". .venv/bin/activate": "the test puts this environment on the path itself",
    "make demo": "it takes minutes",
    "make test": "it runs this test",
    "make test-unit": "it runs other tests",
    "export SENSERANK_URL=$(senserank up)": "the test cluster takes the local stack's place",
}
MANUAL_PROXY_PORT = "9201"  # replaced by a free one
SCORE_TOLERANCE = 0.02  # the last digits depend on the machine's linear algebra

_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
_SH_COMMAND = re.compile(r"[^\n]*<<'END'\n.*?\nEND$|(?:\\\n|[^\n])+", re.M | re.S)
_CONSOLE_COMMAND = re.compile(r"^\$ ((?:\\\n|.)+)\n((?:(?!\$ ).*\n)*)", re.M)
_DECIMAL = re.compile(r"\d+\.\d+")
_HASH = re.compile(r"\b[0-9a-f]{16}\b")
_SOURCE_FOLDERS = (
    "app|benchmarks|docker|engine|evaluation|indexer|mappings|rescorer|semantics|tests"
)
_SOURCE_PATH = re.compile(rf"(?<![\w/.-])(?:{_SOURCE_FOLDERS}|\.ci)/(?:[\w./-]*[\w/])?")


class Step(NamedTuple):
    command: str
    shown: str | None  # None if the manual shows no output


def steps_of(page):
    """The page's commands, in order."""
    for language, block in _BLOCK.findall(page.read_text("utf-8")):
        if language == "sh":
            for command in _SH_COMMAND.findall(block):
                yield Step(re.sub(r" +# .*", "", command), None)
        elif language == "console":
            yield from map(Step._make, _CONSOLE_COMMAND.findall(block))


def is_as_shown(printed, shown):
    """Whether the output is the manual's, apart from spacing, hashes and scores' last digits."""

    def normalised(text):
        lines = (" ".join(line.split()) for line in _HASH.sub("HASH", text).splitlines())
        return [f"{line}\n" for line in lines if line]

    def pattern_of(line):
        if line == "...\n":
            return r"(?:.*\n)*?"
        return f"({_DECIMAL.pattern})".join(map(re.escape, _DECIMAL.split(line)))

    lines = normalised(shown)
    found = re.fullmatch("".join(map(pattern_of, lines)), "".join(normalised(printed)))
    if found is None:
        return False
    stated = [float(number) for number in _DECIMAL.findall("".join(lines))]
    close_to_stated = pytest.approx(stated, rel=SCORE_TOLERANCE, abs=SCORE_TOLERANCE)
    return [float(number) for number in found.groups()] == close_to_stated


def free_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        return str(holder.getsockname()[1])


def run_in_shell(command):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        capture_output=True,
        encoding="utf-8",
        check=False,
        timeout=300,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def check(command, shown):
    if (
        command.startswith(("senserank status", "grep")) or "q=bike" in command
    ):  # these take a moment
        with suppress(AssertionError):  # the check below says what differs
            wait_until(lambda: is_as_shown(run_in_shell(f"{command} || true"), shown), seconds=30)
            return
    printed = run_in_shell(command)
    assert shown is None or is_as_shown(printed, shown), f"$ {command}\n{printed}\nnot\n{shown}"


def follow(page):
    """Does what a reader of the page would do."""
    port = free_port()
    with ExitStack() as other_terminals, ExitStack() as proxy_terminal:
        for written, shown in steps_of(page):
            command = written.replace(MANUAL_PROXY_PORT, port)
            if written in SKIPPED:
                continue
            if command.startswith("senserank serve"):
                proxy_terminal.close()
                proxy = proxy_terminal.enter_context(started("bash", "-c", command))
                assert any(line.startswith("Serving at") for line in proxy.stdout)
            elif command.endswith("--watch"):
                other_terminals.enter_context(started("bash", "-c", command))
            else:
                if command.startswith("senserank unenrich"):
                    other_terminals.close()  # the reader is told to stop them first
                    proxy_terminal.close()
                check(command, shown)


@pytest.fixture
def reader_shell(cluster_url, tmp_path, monkeypatch):
    """An empty folder, with senserank on the path and the test cluster as its default."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("SENSERANK_URL", cluster_url)
    monkeypatch.setenv("no_proxy", "*")


@pytest.mark.usefixtures("reader_shell")
@pytest.mark.parametrize(
    ("page", "index"), [("README.md", "ads"), ("docs/tutorial.md", "products")]
)
def test_the_commands_print_what_the_page_shows(client, page, index):
    assert any(step.shown for step in steps_of(ROOT / page))
    try:
        follow(ROOT / page)
    finally:
        if client.indices.exists(index=index):
            senserank.unenrich(index, client=client)
            client.indices.delete(index=index)


def test_each_skipped_command_is_in_the_manual_and_each_make_target_exists():
    pages = (ROOT / "README.md", ROOT / "docs/tutorial.md")
    assert set(SKIPPED) <= {step.command for page in pages for step in steps_of(page)}
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M)
    assert {name.split()[1] for name in SKIPPED if name.startswith("make ")} <= set(targets)


@pytest.mark.parametrize(
    "printed", ["1. 2.00 belt\n2. 1.00 sofa", "1. 3.00 sofa\n2. 1.00 belt", "1. 2.00 sofa", ""]
)
def test_another_order_score_or_number_of_hits_is_noticed(printed):
    shown = "1. 2.00 sofa\n...\n2. 1.00 belt\n"
    assert is_as_shown(" 1.  2.01 sofa\nwhy\n 2.  1.00 belt", shown)
    assert not is_as_shown(printed, shown)


def prose_of(page):
    return _BLOCK.sub("", page.read_text("utf-8"))


def anchors_of(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each relative link, as the file that it leads to and its anchor, if any."""
    for link in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_anchor_resolves(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert not broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_source_path_exists(page):
    cited = _SOURCE_PATH.findall(page.read_text("utf-8"))
    assert not [path for path in cited if not (ROOT / path).exists()]


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert {page.resolve() for page in others} <= {target for target, _ in links_of(readme)}
