"""Reading from an index's mapping and settings which analyzers its text goes through."""

from typing import Any, NamedTuple

from senserank.mappings.indexes import IndexState, as_list

TEXT_TYPES = ("text", "match_only_text", "annotated_text", "search_as_you_type")


class Part(NamedTuple):
    """A built-in analyzer, or the tokenizer or a filter of a custom one."""

    type: str
    language: str | None  # that it is set to
    step: str  # its name, or that of the filter that holds it


def text_fields(state: IndexState, name: str) -> list[str]:
    """List the searchable text fields among a field, its `copy_to` targets and their subfields."""
    mapped, own = state.mapped, state.spellings_of(name)
    copies = [copy for path in own for copy in as_list(mapped[path].get("copy_to", []))]
    paths = [
        part
        for path in (*own, *copies)
        for part in (path, *(f"{path}.{sub}" for sub in mapped.get(path, {}).get("fields", ())))
    ]
    return [p for p in paths if state.types.get(p) in TEXT_TYPES and mapped[p].get("index", True)]


def analyzer_of(state: IndexState, path: str) -> str:
    """Name the analyzer that indexes a text field."""
    return state.mapped[path].get("analyzer", "default")


def parts_of(state: IndexState, analyzer: str) -> list[Part]:
    """List what an analyzer is made of, in order."""

    def setting(kind: str, name: str, option: str, usual: Any = None) -> Any:
        return state.settings.get(f"index.analysis.{kind}.{name}.{option}", usual)

    def part(kind: str, name: str, step: str) -> Part:
        language = setting(kind, name, "language") or setting(kind, name, "name")
        return Part(setting(kind, name, "type", name), language, step)

    def filters_in(kind: str, name: str) -> list[str]:
        chains = as_list(setting(kind, name, "filter", setting(kind, name, "filters", [])))
        return [item.strip() for chain in chains for item in chain.split(",")]

    if not (tokenizer := setting("analyzer", analyzer, "tokenizer")):
        return [part("analyzer", analyzer, analyzer)]
    filters = [
        part("filter", name, step)
        for step in filters_in("analyzer", analyzer)
        for name in (step, *filters_in("filter", step))  # a multiplexer or condition holds others
    ]
    return [part("tokenizer", tokenizer, tokenizer), *filters]
