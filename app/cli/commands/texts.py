"""The commands `senses`, `compare` and `cluster`, which need no cluster."""

import logging
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import senserank
from senserank.cli.commands.options import (
    PATH,
    encoder_option,
    field_options,
    format_option,
    index_option,
    measure_options,
    url_option,
)
from senserank.semantics.clustering import ALGORITHM_NAMES, DEFAULT_ALGORITHM
from senserank.semantics.errors import InputError
from senserank.semantics.similarity import DOCUMENT_MEASURES
from senserank.terminal import as_json, show

log = logging.getLogger(__name__)


@click.command()
@click.argument("words", nargs=-1)
@index_option("Use this index's model. Default: WordNet and the text alone, no cluster.")
@click.option("--id", "key", metavar="ID", help="Show what is stored for this document of --index.")
@click.option("--all", "lists_all", is_flag=True, help="List all senses of a word, with their ids.")
@format_option("json")
@url_option
def senses(
    words: tuple[str, ...],
    name: str | None,
    key: str | None,
    lists_all: bool,
    form: str,
    url: str | None,
) -> None:
    """Show the WordNet sense of each of WORDS, or a document's stored senses and vector."""
    from senserank.cli.render.senses import possible_sense_lines, sense_lines, stored_sense_lines

    if bool(words) == (key is not None):
        raise InputError("give either words, or a document by --index NAME --id ID")
    if key is not None:
        if name is None:
            raise InputError("--id needs the document's --index")
        stored = senserank.stored_senses(key, name, url=url)
        show([as_json(stored)] if form == "json" else stored_sense_lines(stored))
        return
    if lists_all:
        possible = senserank.possible_senses(" ".join(words))
        show([as_json(possible)] if form == "json" else possible_sense_lines(possible))
        return
    found = senserank.senses(" ".join(words), name, url=url)
    if not found:
        raise InputError("the text has no words other than stop words")
    show([as_json(found)] if form == "json" else sense_lines(found))


@click.command()
@click.argument(
    "inputs",
    metavar="FILE | TEXT TEXT",
    nargs=-1,
    required=True,
    shell_complete=PATH.shell_complete,
)
@measure_options(DOCUMENT_MEASURES)
@click.option("--background", type=PATH, help="More documents to fit the model on.")
@encoder_option
@field_options
@format_option("json")
def compare(inputs: tuple[str, ...], form: str, id_field: str, **options: Any) -> None:
    """Compare all pairs of a JSON Lines FILE; or two texts or text files, with an explanation."""
    from senserank.cli.render import comparisons

    advice = "give one file, or two texts in quotes"
    if len(inputs) > 2:
        raise InputError(f"there are too many texts; {advice}")
    if len(inputs) == 1:
        if not os.path.lexists(inputs[0]):
            raise InputError(f"there is no file {inputs[0]!r}; {advice}")
        pairs = senserank.compare(inputs[0], id_field=id_field, **options)
        if form == "json":
            sys.stdout.writelines(comparisons.matrix_as_json(pairs))
        else:
            show(comparisons.closest_pair_lines(pairs))
        return
    result = senserank.compare_texts(*_texts(inputs), **options)
    if form == "json":
        show([comparisons.two_texts_as_json(result)])
    else:
        show(comparisons.two_texts_lines(result))


def _texts(inputs: tuple[str, ...]) -> Iterator[str]:
    """Yield each argument as a text, or the content of the file that it names.

    One word may be a file's name by chance, so an argument counts as a file only if it ends in .txt
    or .md, or if both arguments are files.
    """
    from senserank.indexer.texts import read_whole

    for given in inputs:
        if re.fullmatch(r"(?i)\S+\.jsonl?", given):
            raise InputError("a JSON Lines file is compared with itself; give only one")
        if re.fullmatch(r"(?i)\S+\.(txt|md)", given) or all(map(os.path.isfile, inputs)):
            text = read_whole(Path(given))
            log.info(f"Comparing the text in {given}")
            yield text
        else:
            yield given


@click.command()
@click.argument("path", metavar="FILE", type=PATH)
@click.option("--clusters", type=int, required=True, help="How many to make.")
@click.option(
    "--algorithm",
    type=click.Choice(ALGORITHM_NAMES, case_sensitive=False),
    default=DEFAULT_ALGORITHM,
    show_default=True,
)
@measure_options(DOCUMENT_MEASURES, default=None)
@click.option("--seed", default=0, show_default=True)
@click.option("--plot", type=PATH, help="Draw the clusters in a .png, .svg or .pdf file.")
@encoder_option
@field_options
@format_option("json")
def cluster(path: Path, form: str, **options: Any) -> None:
    """Group the documents of a JSON Lines FILE, and show each group's key terms."""
    from senserank.cli.render.clusters import cluster_lines

    result = senserank.cluster(path, **options)
    show([as_json(result.assignments)] if form == "json" else cluster_lines(result))
