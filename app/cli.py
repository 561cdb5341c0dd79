"""The command line. Commands import what they need when they run, so `--help` stays quick."""

import logging
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

import senserank
from senserank.engine.errors import EngineError
from senserank.semantics.errors import InputError, WordNetError
from senserank.semantics.measures import DEFAULT_MEASURE, MEASURE_NAMES
from senserank.terminal import one_line, show_messages

log = logging.getLogger(__name__)

url_option = click.option(
    "--url", metavar="URL", help="The cluster. Default: SENSERANK_URL, else the local stack."
)


def index_option(required: bool, help_text: str) -> Callable[[Any], Any]:
    return click.option("--index", "name", metavar="NAME", required=required, help=help_text)


def format_option(*formats: str) -> Callable[[Any], Any]:
    choice = click.Choice(["text", *formats], case_sensitive=False)
    return click.option("--format", "form", type=choice, default="text", show_default=True)


def comma_list(_context: Any, _option: Any, value: str | None) -> list[str] | None:
    return None if value is None else [name.strip() for name in value.split(",") if name.strip()]


def show(lines: Iterable[str]) -> None:
    if text := "\n".join(lines):
        click.echo(text)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="senserank")
def commands() -> None:
    """Semantic search for stock OpenSearch, on CPUs, with every score explained."""


@commands.command()
@click.argument("queries", nargs=-1)
@url_option
def demo(queries: tuple[str, ...], url: str | None) -> None:
    """Index WordNet's definitions; show BM25 beside senserank."""
    from senserank import output, showcase

    for result in showcase.demo(queries or showcase.QUERIES, progress=True, url=url):
        show(output.side_by_side_lines(result))
    log.info(f'Try your own: senserank search --index {showcase.DEMO_INDEX} --explain "words"')


@commands.command()
def up() -> None:
    """Install and start the local OpenSearch; print its URL."""
    from senserank.stack.local import LocalStack

    click.echo(LocalStack().up())


@commands.command()
def down() -> None:
    """Stop the local OpenSearch. Its data stays."""
    from senserank.stack.local import LocalStack

    log.info("Stopped the local OpenSearch" if LocalStack().down() else "It was not running")


@commands.command()
@index_option(False, "Also report on this index.")
@format_option("json")
@url_option
def status(name: str | None, form: str, url: str | None) -> None:
    """Report on the cluster, and on an index."""
    from senserank import output

    state = senserank.status(name, url=url)
    show([output.as_json(state)] if form == "json" else output.status_lines(state))


@commands.command()
@click.argument("paths", nargs=-1, required=True, type=Path)
@index_option(True, "The index to create or add to.")
@click.option("--fields", callback=comma_list, help="The text fields. Default: title,text.")
@click.option("--pwf-fields", callback=comma_list, help="Those that weigh more. Default: title.")
@click.option("--id-field", default="_id", show_default=True, help="The field that holds the id.")
@url_option
def index(paths: tuple[Path, ...], name: str, **options: Any) -> None:
    """Enrich and store the documents of JSON Lines files.

    Fits a model if the index has none. A bad line is named and skipped, the rest are stored, and
    the exit status is 1.
    """
    from senserank import output

    report = senserank.index(paths, name, progress=True, **options)
    click.echo(output.report_line(report))
    if report.rejected:
        sys.exit(1)


@commands.command()
@click.argument("words", nargs=-1)
@index_option(True, "The index to search.")
@click.option("--queries", type=Path, help="A JSON Lines file of queries, with _id and text.")
@click.option("--size", default=10, show_default=True, help="Hits for each query.")
@click.option("--window", default=100, show_default=True, help="Candidates to rescore.")
@click.option(
    "--measure",
    type=click.Choice(MEASURE_NAMES, case_sensitive=False),
    default=DEFAULT_MEASURE,
    show_default=True,
    help="The form of TextSim.",
)
@click.option("--explain", is_flag=True, help="Show the parts of each score.")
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
    from senserank import output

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
            show([output.as_json({**heading, "hits": output.hits_as_json(hits)})])
        else:
            if batch:
                show([one_line(f"# {query_id}: {batch[query_id]}")])
            elif not hits:
                log.info("No document matches")
            for rank, hit in enumerate(hits, 1):
                show(output.hit_lines(rank, hit, searcher.text_of(hit)))


def _usable_queries(path: Path) -> dict[str, str]:
    from senserank.indexer.query_file import read_query_file

    queries, problems = read_query_file(path)
    for problem in problems:
        log.warning(f"Skipped {problem}")
    return queries


@commands.command()
@click.argument("words", nargs=-1, required=True)
@index_option(False, "Use this index's model. Default: WordNet and the text alone, no cluster.")
@format_option("json")
@url_option
def senses(words: tuple[str, ...], name: str | None, form: str, url: str | None) -> None:
    """Show each word's WordNet sense, with its definition."""
    from senserank import output

    found = senserank.senses(" ".join(words), name, url=url)
    if not found:
        raise InputError("the text has no words other than stop words")
    show([output.as_json(found)] if form == "json" else output.sense_lines(found))


def main() -> None:
    show_messages()
    try:
        commands(prog_name="senserank")
    except (InputError, EngineError, WordNetError, OSError) as error:
        sys.exit(f"Error: {one_line(str(error))}")
