"""The line that a job ends with."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from senserank.indexer.jobs.cleanup import Pruning
    from senserank.indexer.jobs.enrich import EnrichReport
    from senserank.indexer.jobs.index import IndexReport
    from senserank.indexer.jobs.status import EnrichPlan


def of_index(report: "IndexReport") -> str:
    notes = {
        "were there already": report.unchanged,
        "whose id is also in an older index of the alias": report.in_older_index,
        "with no text": report.empty,
        "with an id made from the content (see --id-field)": report.without_id,
        "replaced by a later one with a repeated id": report.repeated_ids,
        "from earlier runs moved to this model": report.updated_to_model,
    }
    line = f"Indexed {_counted(report.written, 'document')} into {report.index} {_model(report)}"
    return _with_notes(line, report, notes)


def of_enrich(report: "EnrichReport") -> str:
    line = (
        f"Enriched {_counted(report.written, 'document')}; {report.index} has {report.documents:,}"
    )
    notes = {"profiles of deleted documents removed": report.deleted}
    return _with_notes(f"{line} {_model(report)}", report, notes)


def of_unenrich(report: "EnrichReport") -> str:
    profiles = f"Removed {_counted(report.deleted, 'profile')} of {report.index}"
    old_values = f"took old values out of {_counted(report.written, 'document')}"
    return _with_notes(f"{profiles}, and {old_values}" if report.written else profiles, report, {})


def of_plan(plan: "EnrichPlan") -> str:
    fitting = "fit a model and " * plan.fits_model
    checking = f", and check {plan.unchecked:,} for edits" * bool(plan.unchecked)
    passing = f", and up to {_size(plan.passing_bytes)} more until the engine merges"
    return (
        f"Would {fitting}profile up to {plan.to_write:,} of {plan.documents:,} documents "
        f"of {plan.index}{checking}. Disk, with replicas: about {_size(plan.added_bytes)}"
        f"{passing * bool(plan.passing_bytes)}."
    )


def of_pruning(pruning: "Pruning", dry_run: bool) -> str:
    models = _counted(len(pruning.models), "unused model")
    named = f" ({', '.join(pruning.models)}; {_size(pruning.bytes)})" * bool(pruning.models)
    records = _counted(len(pruning.records), "record")
    verb = "Would remove" if dry_run else "Removed"
    profiles = _counted(pruning.profiles, "profile")
    return f"{verb} {models}{named}, {records} of deleted indexes, and {profiles} of no document"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _model(report: "IndexReport | EnrichReport") -> str:
    return f"({'new ' * report.fitted}model {report.model})"


def _with_notes(line: str, report: "IndexReport | EnrichReport", notes: dict[str, int]) -> str:
    notes = {f"rejected (see {report.rejects_file})": report.rejected, **notes}
    return "; ".join([line, *(f"{number:,} {note}" for note, number in notes.items() if number)])


def _size(size: int) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:.1f} MB"
