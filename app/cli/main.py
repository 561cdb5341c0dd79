"""The command line's entry point."""

import sys
from typing import Any

import click

from senserank.cli.commands import evaluate as evaluating
from senserank.cli.commands import jobs, servers, texts
from senserank.cli.commands import search as searching
from senserank.engine.errors import EngineError
from senserank.semantics.errors import InputError, WordNetError
from senserank.terminal import one_line, show_messages


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interruption:  # click would drop what it says
            click.echo(one_line(f"Interrupted: {interruption}".removesuffix(": ")), err=True)
            sys.exit(130)


@click.group(
    cls=_Commands,
    commands=[
        *(servers.demo, servers.up, servers.down, servers.status, servers.serve),
        *(jobs.index, jobs.enrich, jobs.unenrich, jobs.prune),
        jobs.worker,
        *(searching.search, searching.similar),
        *(texts.senses, texts.compare, texts.cluster),
        *(evaluating.evaluate, evaluating.tune),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="senserank")
def commands() -> None:
    """Semantic search for stock OpenSearch, on CPUs, with every score explained."""


def main() -> None:
    show_messages()
    try:
        commands(prog_name="senserank")
    except (InputError, EngineError, WordNetError, OSError) as error:
        sys.exit(f"Error: {one_line(str(error))}")
