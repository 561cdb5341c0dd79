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
    field_options,
    format_option,
    index_option,
    measure_options,
    url_option,
)
from senserank.evaluation.papers import EXPERIMENT_NAMES
from senserank.semantics.errors import InputError
from senserank.semantics.similarity import MEASURE_NAMES
from senserank.terminal import as_json, show

log = logging.getLogger(__name__)

_MAX_NAME_LENGTH = 50  # of the collection, in the name of its plot


@click.group()
def evaluate() -> None:
    """Measure senserank on judged data."""


@evaluate.command()
@click.argument("folder", metavar="DIR", type=PATH)
@index_option("Use this index, or make and keep it. Default: a temporary one.")
@click.option("--split", help="The file of judgments in qrels/. Default: test, else dev.")
@measure_options(MEASURE_NAMES)
@field_options
@click.option("--plot", type=PATH, help="A .png, .svg or .pdf file. Default: a new file here.")
@click.option("--no-plot", is_flag=True, help="Write no plot.")
@format_option("json")
@url_option
def retrieval(
    folder: Path, name: str | None, plot: Path | None, no_plot: bool, form: str, **options: Any
) -> None:
    """Compare senserank with BM25 on DIR, a collection in BEIR's layout."""
    from senserank.cli.render import evaluations

    if no_plot:
        plot = None
    elif plot is None:
        plot = _new_plot_path(folder)
    result = senserank.evaluate_retrieval(folder, name, plot=plot, progress=True, **options)
    show([as_json(result)] if form == "json" else evaluations.evaluation_lines(result))
    if plot:
        log.info(f"Plot: {plot}")


def _new_plot_path(folder: Path) -> Path | None:
    """Choose a new file in the current folder for a collection's plot, if it may be written."""
    if not os.access(".", os.W_OK):
        log.info("No plot, as this folder is read-only; name a file with --plot")
        return None
    return _unused_path(f"senserank-{folder.resolve().name[:_MAX_NAME_LENGTH]}", ".png")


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


@click.command()
@click.argument("folder", metavar="DIR", type=PATH, required=False)
@index_option("The index to tune; made if absent. Default: only report, store nothing.")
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
        from senserank.cli.render import evaluations

        result = senserank.tune(folder, name, progress=True, **options)
        show([as_json(result)] if form == "json" else evaluations.tuning_lines(result, name))
    else:
        raise InputError("give either DIR, or --reset with --index")
