"""Why reading a document and writing it back might lose or change something."""

from senserank.mappings.indexes import IndexState
from senserank.semantics.errors import InputError

FINAL_PIPELINE = "index.final_pipeline"
MIN_GC_SECONDS = 1

_BLOCKS = (
    "blocks.write",
    "blocks.read_only",
    "blocks.read_only_allow_delete",
    "append_only.enabled",
)
_VECTORS = {"dense_vector", "sparse_vector", "rank_vectors"}
_INFERRED = {"semantic_text", "semantic"}


def has_source(state: IndexState) -> bool:
    return bool(state.mapping.get("_source", {}).get("enabled", True))


def source_gap(state: IndexState) -> str | None:
    """How `_source` falls short of what was indexed."""
    source, settings = state.mapping.get("_source", {}), state.settings
    if not has_source(state):
        return "it keeps no _source"
    if source.get("excludes") or source.get("includes"):
        return "it keeps fields out of _source"
    mode = source.get("mode") or settings.get("index.mapping.source.mode", "")
    if (
        mode.lower() == "synthetic"
        or settings.get("index.derived_source.enabled") == "true"
        or (settings.get("index.mode") in ("logsdb", "time_series") and mode.lower() != "stored")
    ):
        return "its _source is rebuilt from indexed values"
    # From Elasticsearch 9.2 this is the default, which the settings don't show.
    hides_vectors = settings.get("index.mapping.exclude_source_vectors", "")
    is_recent = 9_000_000 <= int(settings.get("index.version.created", 0)) < 100_000_000
    if _VECTORS & set(state.types.values()) and (hides_vectors or str(is_recent).lower()) == "true":
        return "it may keep vectors out of _source"
    return None


def write_block(state: IndexState) -> str | None:
    names = (f"index.{name}" for name in _BLOCKS)
    return next((name for name in names if state.settings.get(name) == "true"), None)


def check_rewritable(state: IndexState, advice: str = "; enrich a copy with --into NEW") -> None:
    if hazard := rewrite_hazard(state):
        advice = advice if has_source(state) else ""
        raise InputError(f"cannot rewrite the documents of {state.name!r} safely: {hazard}{advice}")


def rewrite_hazard(state: IndexState) -> str | None:
    settings = state.settings
    if gap := source_gap(state):
        return gap
    if settings.get(FINAL_PIPELINE, "_none") != "_none":
        return f"its final pipeline {settings[FINAL_PIPELINE]!r} would run again"
    if _INFERRED & set(state.types.values()):
        return "its semantic fields would be inferred again"
    if block := write_block(state):
        return f"{block} forbids it"
    if state.gc_seconds < MIN_GC_SECONDS:
        return (
            f"its index.gc_deletes is under {MIN_GC_SECONDS}s, so a deleted document could return"
        )
    return None
