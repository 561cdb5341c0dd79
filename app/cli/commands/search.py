"""`search` and `similar`."""

import logging
from pathlib import Path
from typing import Any

import click

import senserank
from senserank.cli.commands.options import (
    format_option,
    hit_options,
    index_option,
    measure_options,
    show,
    url_option,
)
from senserank.semantics.errors import InputError
from senserank.semantics.similarity import DOCUMENT_MEASURES, MEASURE_NAMES
from senserank.terminal import as_json, one_line

log = logging.getLogger(__name__)


@click.command()
@click.argument("words", nargs=-1)
@index_option(True, "The index to search.")
@click.option("--queries", type=Path, help="A file of queries, with _id and text.")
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
    from senserank.cli.render import hits as output

    batch = None if queries is None else _usable_queries(queries)
    searcher = senserank.Searcher(name, **options)
    if batch is None:
        results = iter([("1", searcher.search(" ".join(words), size=size, explain=explain))])
    else:
        results = searcher.search_batch(batch, size=size, explain=explain, sources=form != "trec")
    for query_id, hits in results:
        if form == "trec":
            show(output.trec_lines(query_id, hits))
        elif form == "json":
            heading = (
                {"query_id": query_id, "query": batch[query_id]}
                if batch
                else {"query": " ".join(words)}
            )
            show([as_json({**heading, "hits": output.hits_as_json(hits)})])
        else:
            if batch:
                show([one_line(f"# {query_id}: {batch[query_id]}")])
            elif not hits:
                log.info("No document matches")
            show(output.page_lines(hits, searcher.text_of))


def _usable_queries(path: Path) -> dict[str, str]:
    from senserank.indexer.readers.query_file import read_query_file

    queries, problems = read_query_file(path)
    for problem in problems:
        log.warning(f"Skipped {problem}")
    return queries


@click.command()
@click.argument("key", metavar="ID")
@index_option(True, "The index that holds the document.")
@hit_options
@measure_options(DOCUMENT_MEASURES)
@format_option("json")
@url_option
def similar(key: str, name: str, size: int, explain: bool, form: str, **options: Any) -> None:
    """Find the documents most like the one with this ID."""
    from senserank.cli.render import hits as output

    searcher = senserank.Searcher(name, **options)
    hits = searcher.similar(key, size=size, explain=explain)
    if form == "json":
        show([as_json({"id": key, "hits": output.hits_as_json(hits)})])
    elif hits:
        show(output.page_lines(hits, searcher.text_of))
    else:
        log.info("No document is like it")
