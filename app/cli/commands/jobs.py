"""The commands `index`, `enrich`, `unenrich`, `prune` and `worker`."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import senserank
from senserank.cli.commands.options import (
    PATH,
    Decorator,
    combined,
    encoder_option,
    format_option,
    index_option,
    stored_field_options,
    text_field_options,
    url_option,
)
from senserank.cli.render import jobs
from senserank.indexer.garbage import seldom_collected
from senserank.terminal import as_json, ending_as_on_ctrl_c


def _broker_option(help_text: str, required: bool = False) -> Decorator:
    help_text += " Default: SENSERANK_BROKER."
    return click.option(
        "--broker", metavar="URL", envvar="SENSERANK_BROKER", required=required, help=help_text
    )


_language_option = click.option(
    "--language",
    metavar="NAME",
    help="The language of the text, such as german or de. Default: that of the fields' analyzer, "
    "else that of the documents.",
)

_processes_option = click.option(
    "--processes",
    type=int,
    help="Processes that do the work here; 0 keeps it in one. Default: up to 8 for a long job, if "
    "there are more than two cores.",
)

_job_options = combined(
    _broker_option("Use the workers of this Redis."),
    click.option("--rate", type=float, help="At most so many documents a second."),
    click.option(
        "--rejects",
        type=PATH,
        default=".",
        help="The file for rejected documents. Default: a new one in this folder.",
    ),
    format_option("json"),
    url_option,
)


def _run(
    job: Callable[..., Any],
    summary: Callable[[Any], str],
    form: str,
    *arguments: Any,
    **options: Any,
) -> None:
    """Run a job, print its report, and exit with status 1 if it rejected any document."""
    with ending_as_on_ctrl_c():
        report = job(*arguments, progress=True, **options)
    click.echo(as_json(report) if form == "json" else summary(report))
    if report.rejected:
        sys.exit(1)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH)
@index_option("The index to create or add to.", required=True)
@stored_field_options
@_language_option
@encoder_option
@click.option("--folder-name", metavar="NAME", help="What the ids of a folder's pages begin with.")
@click.option("--encoding", help="Of files with no byte order mark. Default: utf-8.")
@_processes_option
@_job_options
@seldom_collected()
def index(paths: tuple[Path, ...], name: str, form: str, **options: Any) -> None:
    """Store the documents of files and folders, and enrich them.

    Reads JSON Lines, JSON, bulk requests, dumps, CSV and TSV, gzipped or not; folders of pages; and
    standard input as "-". Fits a model if the index has none. A bad document goes to a file with
    its reason, the rest are stored, and the exit status is 1.
    """
    _run(senserank.index, jobs.index_summary, form, paths, name, **options)


@click.command()
@index_option("An index, alias or data stream.", required=True)
@text_field_options
@_language_option
@encoder_option
@click.option("--refit", is_flag=True, help="Move to a new model, or to other fields.")
@click.option("--dry-run", is_flag=True, help="Report the work and the disk; write nothing.")
@click.option("--watch", is_flag=True, help="Go on enriching what changes, until stopped.")
@click.option(
    "--interval", default=2.0, show_default=True, help="Seconds between checks for changes."
)
@_processes_option
@_job_options
@seldom_collected()
def enrich(
    name: str, form: str, dry_run: bool, watch: bool, interval: float, **options: Any
) -> None:
    """Enrich the documents that are in an index, which is only read.

    Fits a model if the index has none. The profiles of new and changed documents go into a hidden
    companion index.
    """
    if dry_run:
        for unused in ("broker", "processes", "rate", "rejects"):
            del options[unused]
        plan = senserank.plan_enrich(name, **options)
        click.echo(as_json(plan) if form == "json" else jobs.plan_summary(plan))
    else:
        options["watch"] = interval if watch else None
        _run(senserank.enrich, jobs.enrich_summary, form, name, **options)


@click.command()
@index_option("An index, alias or data stream.", required=True)
@click.option("--old-values", is_flag=True, help="Only clean what 0.1 and 0.2 put in documents.")
@_job_options
def unenrich(name: str, form: str, old_values: bool, **options: Any) -> None:
    """Remove all that senserank has stored for an index."""
    summary = jobs.old_values_summary if old_values else jobs.unenrich_summary
    _run(senserank.unenrich, summary, form, name, old_values=old_values, **options)


@click.command()
@click.option("--dry-run", is_flag=True, help="Only say what would go.")
@url_option
def prune(dry_run: bool, url: str | None) -> None:
    """Remove unused models, and the profiles of deleted documents and indexes."""
    click.echo(jobs.prune_summary(senserank.prune(dry_run=dry_run, url=url), dry_run))


@click.command()
@_broker_option("The Redis to take tasks from.", required=True)
@click.option(
    "--concurrency", type=click.IntRange(1), help="Processes. Default: one for each core."
)
@click.option("--check", is_flag=True, help="Only try the two URLs, as a health check.")
@url_option
def worker(broker: str, **options: Any) -> None:
    """Run a Celery worker for `index` and `enrich`."""
    senserank.worker(broker, **options)
