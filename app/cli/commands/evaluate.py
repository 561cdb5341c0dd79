"""The commands `evaluate` and `tune`."""

import logging
import os
from pathlib import Path
from typing import Any

import click

import senserank
from senserank.cli.commands.options import (
    PATH,
    comma_list,
    format_option,
    index_option,
    measure_options,
    rescoring_options,
    stored_field_options,
    url_option,
)
from senserank.evaluation.papers import EXPERIMENT_NAMES
from senserank.semantics.errors import InputError
from senserank.semantics.similarity import MEASURE_NAMES
from senserank.terminal import as_json, show

log = logging.getLogger(__name__)

_MAX_NAME_LENGTH = 50  # of the collection, in the name of its plot

_template_option = click.option(
    "--template", type=PATH, help="Your application's request, with {{query}} for the user's words."
)


@click.group()
def evaluate() -> None:
    """Measure senserank on judged data."""


@evaluate.command()
@click.argument("folder", metavar="DIR | FILE", type=PATH)
@index_option("Use this index, or make and keep it. Default: a temporary one.")
@_template_option
@rescoring_options
@click.option("--split", help="The file of judgments in qrels/. Default: test, else dev.")
@measure_options(MEASURE_NAMES)
@stored_field_options
@click.option("--plot", type=PATH, help="A .png, .svg or .pdf file. Default: a new file here.")
@click.option("--no-plot", is_flag=True, help="Write no plot.")
@format_option("json")
@url_option
def retrieval(
    folder: Path, name: str | None, plot: Path | None, no_plot: bool, form: str, **options: Any
) -> None:
    """Compare senserank with your query, or with BM25.

    DIR is a collection in BEIR's layout, and FILE a table of query text, id and grade. If there are
    only queries, it lists those whose results change most.
    """
    from senserank.cli.render import evaluations
    from senserank.evaluation.collection import Unjudged

    if no_plot:
        plot = None
    elif plot is None:
        plot = _new_plot_path(folder)
    try:
        result = senserank.evaluate_retrieval(folder, name, plot=plot, progress=True, **options)
    except Unjudged as lack:
        if name is None:
            raise InputError(f"{lack}; to see which queries change, name an --index") from None
        log.info(f"{lack}, so this shows what changes, and not whether it is better")
        shared = {key: options[key] for key in ("template", "window", "widen", "url")}
        changes = senserank.changed_queries(folder, name, **shared)
        show([as_json(changes)] if form == "json" else evaluations.change_lines(changes))
        return
    show([as_json(result)] if form == "json" else evaluations.evaluation_lines(result))
    if plot:
        log.info(f"Plot: {plot}")


def _new_plot_path(folder: Path) -> Path | None:
    """Choose a new file in the current folder for a collection's plot, if it may be written."""
    if not os.access(".", os.W_OK):
        log.info("No plot, as this folder is read-only; name a file with --plot")
        return None
    name = folder.stem if folder.is_file() else folder.resolve().name
    return _unused_path(f"senserank-{name[:_MAX_NAME_LENGTH]}", ".png")


def _unused_path(stem: str, suffix: str) -> Path:
    """Return the first of stem, stem-2, stem-3 and so on that doesn't exist with this suffix."""
    path, number = Path(f"{stem}{suffix}"), 1
    while os.path.lexists(path):
        number += 1
        path = Path(f"{stem}-{number}{suffix}")
    return path


@evaluate.command()
@click.argument("data", metavar="DATA.xml", type=PATH)
@click.option("--gold", type=PATH, help="The right keys. Default: DATA.gold.key.txt, if it exists.")
@click.option("--keys-out", type=PATH, help="Write `instance-id sense-key` lines to this file.")
@format_option("json")
def senses(data: Path, gold: Path | None, keys_out: Path | None, form: str) -> None:
    """Disambiguate an all-words task, and score it if there are gold keys."""
    from senserank.cli.render import evaluations

    result = senserank.evaluate_senses(data, gold, keys_out=keys_out)
    if form == "json":
        show([as_json(result)])
    elif result.accuracy:
        show(evaluations.accuracy_lines(result))
    elif not keys_out:
        show(evaluations.key_lines(result))


@evaluate.command()
@click.argument("data", type=PATH)
@click.option("--out", type=PATH, help="The folder for tables and figures. Default: a new one.")
@click.option(
    "--only",
    callback=comma_list,
    default=",".join(EXPERIMENT_NAMES),
    show_default=True,
    help="The experiments to run.",
)
@click.option("--seeds", default=5, show_default=True, help="Runs to average over.")
def papers(data: Path, out: Path | None, **options: Any) -> None:
    """Run the three papers' experiments on the DATA folder, and draw their figures."""
    out = out or _unused_path("senserank-papers", "")
    for table in senserank.evaluate_papers(data, out, **options):
        show(table.markdown())
    log.info(f"Tables and figures: {out}")


def _weights(_context: Any, _option: Any, values: tuple[str, ...]) -> dict[str, float]:
    """Parse values such as "title=0.3" and "title=0.3,topic=0"."""
    parts = [part.partition("=") for value in values for part in value.split(",")]
    if not all(sign for _, sign, _ in parts):
        raise click.BadParameter("write SIGNAL=WEIGHT, such as title=0.3")
    return {name.strip().lower(): click.FLOAT(weight) for name, _, weight in parts}


@click.command()
@click.argument("folder", metavar="[DIR | FILE]", type=PATH, required=False)
@index_option("The index to tune; made if absent. Default: only report, store nothing.")
@_template_option
@click.option("--split", help="The file of judgments in qrels/. Default: train, dev, else test.")
@stored_field_options
@click.option(
    "--set",
    "weights",
    metavar="SIGNAL=WEIGHT",
    multiple=True,
    callback=_weights,
    help="Set a weight by hand.",
)
@click.option("--reset", is_flag=True, help="Put the index back on the default weights.")
@format_option("json")
@url_option
def tune(
    folder: Path | None,
    name: str | None,
    weights: dict[str, float],
    reset: bool,
    form: str,
    **options: Any,
) -> None:
    """Fit the weights to judgments, and store them if they beat the defaults; or set them."""
    from senserank.cli.render import evaluations

    if [bool(folder), bool(weights), reset].count(True) != 1 or not (folder or name):
        raise InputError("give either DIR, or --set or --reset with --index")
    if folder:
        result = senserank.tune(folder, name, progress=True, **options)
        show([as_json(result)] if form == "json" else evaluations.tuning_lines(result, name))
    elif weights:
        now = senserank.set_weights(str(name), weights, url=options["url"])
        show([as_json(now)] if form == "json" else evaluations.weight_lines(now))
    else:
        senserank.reset_weights(str(name), url=options["url"])
        log.info(f"{name} uses the default weights")
