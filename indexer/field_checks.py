"""Whether the chosen fields are ones whose text we can read."""

import logging
from collections.abc import Iterable

from senserank.mappings.fields import Fields, Source, strings_at
from senserank.mappings.indexes import IndexState, as_list
from senserank.semantics.errors import InputError

log = logging.getLogger(__name__)


def as_mapped(fields: Fields, state: IndexState) -> Fields:
    """Spell the fields in the mapping's letter case, which queries have to use."""

    def spelled(name: str) -> str:
        return name if name in state.mapped else next(iter(state.spellings_of(name)), name)

    absent = [name for name in fields.names if not state.spellings_of(name)]
    if 0 < len(absent) < len(fields.names):
        log.warning(f"{state.name!r} has no field {' or '.join(absent)} so far")
    return Fields(tuple(map(spelled, fields.names)), tuple(map(spelled, fields.prominent)))


def why_unreadable(state: IndexState, fields: Fields) -> str | None:
    """Say why `_source` lacks one of the fields, if the mapping shows that it does."""
    if not state.mapping.get("_source", {}).get("enabled", True):
        return "it keeps no _source"
    if dropped := state.kept_out_of_source(fields):
        return f"it keeps {dropped[0]!r} out of _source"
    computed = {*state.mapping.get("runtime", {}), *state.mapping.get("derived", {})}
    for name in fields.names:
        for path in state.spellings_of(name):
            parent = path.rpartition(".")[0]
            if "fields" in state.mapped.get(parent, {}):
                return f"_source lacks the subfield {path!r}; name {parent!r} instead"
            if original := state.mapped[path].get("path"):
                return f"_source lacks the field alias {path!r}; name {original!r} instead"
        if name in computed:
            return f"_source lacks {name!r}, which a script computes"
    return None


def check_readable(state: IndexState, fields: Fields) -> None:
    """Raise InputError if the mapping shows that `_source` lacks one of the fields."""
    if reason := why_unreadable(state, fields):
        raise InputError(f"cannot read the text of {state.name!r}: {reason}")


def check_copy_targets(state: IndexState, fields: Fields, sample: Iterable[Source]) -> None:
    """Refuse a field that only `copy_to` fills. The sample is read only if there may be one."""
    origins: dict[str, list[str]] = {}
    for path, field in state.mapped.items():
        for target in set(as_list(field.get("copy_to", []))) & set(fields.names):
            origins.setdefault(target, []).append(path)
    sources = list(sample) if origins else []
    for target, paths in origins.items():
        if not any(strings_at(source, target) for source in sources):
            raise InputError(
                f"cannot read the text of {state.name!r}: _source lacks {target!r}, which "
                f"copy_to fills; name {', '.join(paths)} instead"
            )


def why_masked(field: str) -> str:
    """Word the refusal to profile hashes, which would stand for the text in all searches."""
    return f"this credential sees {field!r} masked; use one that sees its text"


def no_text(index: str, fields: Fields, states: list[IndexState]) -> InputError:
    """Build the error for fields that no document has, and name those that could be used."""
    found = sorted(
        {
            path
            for state in states
            for path, kind in state.types.items()
            if "text" in kind and not why_unreadable(state, Fields((path,), ()))
        }
    )
    return InputError(
        f"no document of {index!r} has text in {' or '.join(fields.names)}; add documents, or name "
        f"the text fields with --fields (found: {', '.join(found[:10]) or 'none'})"
    )
