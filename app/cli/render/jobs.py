"""Renders the line that a job ends with."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from senserank.indexer.jobs.cleanup import Pruning
    from senserank.indexer.jobs.enrich import EnrichReport
    from senserank.indexer.jobs.index import IndexReport
    from senserank.indexer.jobs.status import EnrichPlan

_MEGABYTE = 1e6
_GIGABYTE = 1e9


def index_summary(report: "IndexReport") -> str:
    """Say how many documents `index` stored, and what was unusual about any of them."""
    notes = {
        "were there already": report.unchanged,
        "whose id is also in an older index of the alias": report.in_older_index,
        "with no text": report.empty,
        "with an id made from the content (see --id-field)": report.without_id,
        "replaced by a later one with a repeated id": report.repeated_ids,
        "left out as no document": report.left_out,
        "from earlier runs moved to this model": report.updated_to_model,
    }
    line = f"Indexed {_counted(report.written, 'document')} into {report.index} {_model(report)}"
    return _with_notes(line, report, notes)


def enrich_summary(report: "EnrichReport") -> str:
    """Say how many documents `enrich` profiled, out of how many."""
    enriched = _counted(report.written, "document")
    line = f"Enriched {enriched}; {report.index} has {report.documents:,} {_model(report)}"
    return _with_notes(line, report, {"profiles of deleted documents removed": report.deleted})


def unenrich_summary(report: "EnrichReport") -> str:
    """Say how many profiles `unenrich` removed, and how many documents lost old values."""
    line = f"Removed {_counted(report.deleted, 'profile')} of {report.index}"
    if report.written:
        line += f", and took old values out of {_counted(report.written, 'document')}"
    return _with_notes(line, report, {})


def old_values_summary(report: "EnrichReport") -> str:
    """Say how many documents `unenrich --old-values` cleaned."""
    line = f"Took old values out of {_counted(report.written, 'document')} of {report.index}"
    return _with_notes(line, report, {})


def plan_summary(plan: "EnrichPlan") -> str:
    """Say what work `enrich` would do, and how much disk it would take."""
    work = f"profile up to {plan.to_write:,} of {plan.documents:,} documents of {plan.index}"
    if plan.fits_model:
        work = f"fit a model and {work}"
    if plan.unchecked:
        work += f", and check {plan.unchecked:,} for edits"
    disk = f"about {_size(plan.added_bytes)}"
    if plan.passing_bytes:
        disk += f", and up to {_size(plan.passing_bytes)} more until the engine merges"
    return f"Would {work}. Disk, with replicas: {disk}."


def prune_summary(pruning: "Pruning", dry_run: bool) -> str:
    """Say what `prune` removed, or would remove."""
    models = _counted(len(pruning.models), "unused model")
    if pruning.models:
        models += f" ({', '.join(pruning.models)}; {_size(pruning.bytes)})"
    records = _counted(len(pruning.records), "record")
    profiles = _counted(pruning.profiles, "profile")
    verb = "Would remove" if dry_run else "Removed"
    return f"{verb} {models}, {records} of deleted indexes, and {profiles} of no document"


def _counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def _model(report: "IndexReport | EnrichReport") -> str:
    return f"(new model {report.model})" if report.fitted else f"(model {report.model})"


def _with_notes(line: str, report: "IndexReport | EnrichReport", notes: dict[str, int]) -> str:
    """Append the number of rejected documents and each note's number, except where it is 0."""
    notes = {f"rejected (see {report.rejects_file})": report.rejected, **notes}
    return "; ".join([line, *(f"{number:,} {note}" for note, number in notes.items() if number)])


def _size(size: int) -> str:
    return f"{size / _GIGABYTE:,.1f} GB" if size >= _GIGABYTE else f"{size / _MEGABYTE:.1f} MB"
