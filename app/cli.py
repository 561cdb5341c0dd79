"""The command line. Commands import what they need when they run, so `--help` stays quick."""

import logging
import os
import sys
from collections.abc import Callable, Iterable
from itertools import count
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
measure_option = click.option(
    "--measure",
    type=click.Choice(MEASURE_NAMES, case_sensitive=False),
    default=DEFAULT_MEASURE,
    show_default=True,
    help="The blend of all signals, or one form of TextSim alone.",
)


def index_option(required: bool, help_text: str) -> Callable[[Any], Any]:
    return click.option("--index", "name", metavar="NAME", required=required, help=help_text)


def format_option(*formats: str) -> Callable[[Any], Any]:
    choice = click.Choice(["text", *formats], case_sensitive=False)
    return click.option("--format", "form", type=choice, default="text", show_default=True)


def comma_list(_context: Any, _option: Any, value: str | None) -> list[str] | None:
    return None if value is None else [name.strip() for name in value.split(",") if name.strip()]


def field_options(command: Any) -> Any:
    for option in (
        click.option("--id-field", default="_id", show_default=True, help="The field with the id."),
        click.option("--pwf-fields", callback=comma_list, help="Weightier ones. Default: title."),
        click.option("--fields", callback=comma_list, help="The text fields. Default: title,text."),
    ):
        command = option(command)
    return command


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
@field_options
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
@measure_option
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


@commands.group()
def evaluate() -> None:
    """Measure senserank on judged data."""


@evaluate.command()
@click.argument("folder", metavar="DIR", type=Path)
@index_option(False, "Use this index, or make and keep it. Default: a temporary one.")
@click.option("--split", help="The file of judgments in qrels/. Default: test, else dev.")
@measure_option
@field_options
@click.option("--plot", type=Path, help="A .png, .svg or .pdf file. Default: a new file here.")
@click.option("--no-plot", is_flag=True, help="Write no plot.")
@format_option("json")
@url_option
def retrieval(
    folder: Path, name: str | None, plot: Path | None, no_plot: bool, form: str, **options: Any
) -> None:
    """Compare senserank with BM25 on DIR, a collection in BEIR's layout."""
    from senserank import output, reports

    plot = None if no_plot else plot or _new_plot_path(folder)
    result = senserank.evaluate_retrieval(folder, name, plot=plot, progress=True, **options)
    show([output.as_json(result)] if form == "json" else reports.evaluation_lines(result))
    if plot:
        log.info(f"Plot: {plot}")


def _new_plot_path(folder: Path) -> Path | None:
    if not os.access(".", os.W_OK):
        log.info("No plot, as this folder is read-only; name a file with --plot")
        return None
    stem = f"senserank-{folder.resolve().name[:50]}"
    paths = (Path(f"{stem}{f'-{number}' if number > 1 else ''}.png") for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


@commands.command()
@click.argument("folder", metavar="DIR", type=Path, required=False)
@index_option(False, "The index to tune; made if absent. Default: only report, store nothing.")
@click.option("--split", help="The file of judgments in qrels/. Default: train, dev, else test.")
@field_options
@click.option("--reset", is_flag=True, help="Put the index back on the default weights.")
@format_option("json")
@url_option
def tune(folder: Path | None, name: str | None, reset: bool, form: str, **options: Any) -> None:
    """Fit the weights to DIR's judgments; store them if they beat the defaults."""
    if reset and name and not folder:
        senserank.reset_weights(name, url=options["url"])
        log.info(f"{name} uses the default weights")
    elif folder and not reset:
        from senserank import output, reports

        result = senserank.tune(folder, name, progress=True, **options)
        show([output.as_json(result)] if form == "json" else reports.tuning_lines(result, name))
    else:
        raise InputError("give either DIR, or --reset with --index")


def main() -> None:
    show_messages()
    try:
        commands(prog_name="senserank")
    except (InputError, EngineError, WordNetError, OSError) as error:
        sys.exit(f"Error: {one_line(str(error))}")
