"""The command `lexicon`."""

from typing import Any

import click

import senserank
from senserank.cli.commands.options import comma_list, format_option, index_option, url_option
from senserank.terminal import as_json, show


def _groups(context: Any, option: Any, values: tuple[str, ...]) -> list[list[str]]:
    return [comma_list(context, option, value) or [] for value in values]


def _senses(_context: Any, _option: Any, values: tuple[str, ...]) -> dict[str, str | None]:
    """Parse values such as "mouse=03793489-n" and "apple=none"."""
    parts = [value.rpartition("=") for value in values]
    if not all(word for word, _, _ in parts):
        raise click.BadParameter("write WORD=ID or WORD=none; `senses --all WORD` lists the ids")
    return {word: None if sense.strip().lower() == "none" else sense for word, _, sense in parts}


@click.command()
@index_option("The index whose vocabulary it is.", required=True)
@click.option(
    "--match", metavar="A,B,…", multiple=True, callback=_groups, help="Words that should match."
)
@click.option(
    "--never", metavar="A,B", multiple=True, callback=_groups, help="Two that must never match."
)
@click.option(
    "--sense",
    "senses",
    metavar="WORD=ID",
    multiple=True,
    callback=_senses,
    help="The sense that a query's word has here, or WORD=none.",
)
@click.option("--remove", metavar="WORD", multiple=True, help="Remove the entries that have it.")
@click.option("--clear", is_flag=True, help="Remove all entries.")
@format_option("json")
@url_option
def lexicon(name: str, form: str, **options: Any) -> None:
    """Show or change an index's own vocabulary."""
    from senserank.cli.render.senses import lexicon_lines

    entries = senserank.lexicon(name, **options)
    show([as_json(entries)] if form == "json" else lexicon_lines(entries))
