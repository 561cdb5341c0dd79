"""The commands `search` and `similar`."""

import logging
from pathlib import Path
from typing import Any

import click

import senserank
from senserank.cli.commands.options import (
    PATH,
    format_option,
    hit_options,
    index_option,
    measure_options,
    url_option,
)
from senserank.semantics.errors import InputError
from senserank.semantics.similarity import DOCUMENT_MEASURES, MEASURE_NAMES
from senserank.terminal import show

log = logging.getLogger(__name__)


@click.command()
@click.argument("words", nargs=-1)
@index_option("The index to search.", required=True)
@click.option("--queries", type=PATH, help="A file of queries, with _id and text.")
@hit_options
@measure_options(MEASURE_NAMES)
@format_option("json", "trec")
@url_option
def search(
    words: tuple[str, ...],
    name: str,
    queries: Path | None,
    size: int,
    explain: bool,
    form: str,
    **options: Any,
) -> None:
    """Search an index for WORDS, or for each query of a file."""
    if bool(words) == (queries is not None):
        raise InputError("give either words to search for or --queries FILE")
    if explain and form == "trec":
        raise InputError("a TREC run has no room for --explain; use --format json")
    from senserank.cli.render import explanations, hits

    batch = None if queries is None else _usable_queries(queries)
    searcher = senserank.Searcher(name, **options)
    query = " ".join(words)
    if batch is None:
        results = iter([("1", searcher.search(query, size=size, explain=explain))])
    else:
        results = searcher.search_batch(batch, size=size, explain=explain, sources=form != "trec")
    explanation = None  # any one will do for the legend, as all have the same signals
    for query_id, found in results:
        if form == "trec":
            show(hits.trec_lines(query_id, found))
        elif form == "json" and batch:
            show([hits.hits_as_json(found, query_id=query_id, query=batch[query_id])])
        elif form == "json":
            show([hits.hits_as_json(found, query=query)])
        else:
            if batch:
                show([hits.query_heading(query_id, batch[query_id])])
            elif not found:
                log.info("No document matches")
            show(hits.page_lines(found, searcher.text_of))
            explanation = explanation or hits.first_explanation(found)
    show(explanations.legend_lines(explanation))


def _usable_queries(path: Path) -> dict[str, str]:
    """Read a file of queries, and warn of each line that is no query."""
    from senserank.indexer.readers.query_file import read_query_file

    queries, problems = read_query_file(path)
    for problem in problems:
        log.warning(f"Skipped {problem}")
    return queries


@click.command()
@click.argument("key", metavar="ID")
@index_option("The index that holds the document.", required=True)
@hit_options
@measure_options(DOCUMENT_MEASURES)
@format_option("json")
@url_option
def similar(key: str, name: str, size: int, explain: bool, form: str, **options: Any) -> None:
    """Find the documents most like the one with this ID."""
    from senserank.cli.render import explanations, hits

    searcher = senserank.Searcher(name, **options)
    found = searcher.similar(key, size=size, explain=explain)
    if form == "json":
        show([hits.hits_as_json(found, id=key)])
    elif found:
        show(hits.page_lines(found, searcher.text_of))
        show(explanations.legend_lines(hits.first_explanation(found)))
    else:
        log.info("No document is like it")
