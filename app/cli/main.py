"""The command line's entry point."""

import sys
from typing import Any

import click

from senserank.cli.commands import evaluate, jobs, lexicon, search, servers, texts
from senserank.engine.errors import EngineError
from senserank.semantics.errors import InputError, WordNetError
from senserank.terminal import one_line, show_messages

_INTERRUPTED_STATUS = 130  # as shells report Ctrl-C

# click doesn't rewrap a paragraph that starts with \b.
_COMPLETION_HELP = """\b
For shell completion, add this to ~/.bashrc (in zsh, use zsh_source and ~/.zshrc):
  eval "$(_SENSERANK_COMPLETE=bash_source senserank)"
"""


class _Commands(click.Group):
    """A group of commands that, when interrupted, says how far the command got."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt as interruption:  # click would drop what it says
            click.echo(one_line(f"Interrupted: {interruption}".removesuffix(": ")), err=True)
            sys.exit(_INTERRUPTED_STATUS)


@click.group(
    cls=_Commands,
    commands=[
        servers.demo,
        servers.up,
        servers.down,
        servers.status,
        servers.serve,
        jobs.index,
        jobs.enrich,
        jobs.unenrich,
        jobs.prune,
        jobs.worker,
        search.search,
        search.similar,
        texts.senses,
        texts.compare,
        texts.cluster,
        evaluate.evaluate,
        evaluate.tune,
        lexicon.lexicon,
    ],
    epilog=_COMPLETION_HELP,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="senserank")
def commands() -> None:
    """Semantic search for stock OpenSearch, on CPUs, with every score explained."""


def main() -> None:
    """Run the command line, and turn each expected error into one line and exit status 1."""
    show_messages()
    try:
        commands(prog_name="senserank")
    except (InputError, EngineError, WordNetError, OSError) as error:
        sys.exit(f"Error: {one_line(str(error))}")
    except RuntimeError as error:
        if "no locator available" not in str(error):  # Numba's words for it
            raise
        sys.exit("Error: cannot keep compiled code; set SENSERANK_CACHE to a writable folder")
