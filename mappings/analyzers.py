"""The engine's analyzers: the language of an index's own, and those of the indexes that we make."""

from collections.abc import Iterator, Sequence
from typing import Any

from senserank.mappings.fields import Fields
from senserank.mappings.indexes import IndexState, as_list, definition
from senserank.semantics.analysis.languages import ENGLISH, LANGUAGES, Language

# Words in the names of analyzers, tokenizers and filters, other than the languages' own names.
_SIGNS = {
    "cjk": ("chinese", "japanese", "korean"),
    "smartcn": ("chinese",),
    "ik": ("chinese",),
    "kuromoji": ("japanese",),
    "sudachi": ("japanese",),
    "nori": ("korean",),
    "brazilian": ("portuguese",),
    "nynorsk": ("norwegian",),
    "german2": ("german",),
    "porter": ("english",),
    "porter2": ("english",),
    "kstem": ("english",),
    "ukrainian": ("other",),
    "sorani": ("other",),
    **{name: (name,) for name in LANGUAGES},
}
_STEMMERS = ("stemmer", "snowball")  # these are English unless they name a language


def analyzer_languages(states: Sequence[IndexState], fields: Fields) -> list[Language]:
    """List the languages that the analyzers of the fields and their subfields are made for."""
    names = (
        name
        for state in states
        for analyzer in _analyzers(state, fields)
        for part in _parts(state, analyzer)
        for word in part.lower().split("_")
        for name in _SIGNS.get(word, ())
    )
    return [LANGUAGES[name] for name in dict.fromkeys(names)]


def _analyzers(state: IndexState, fields: Fields) -> Iterator[str]:
    """Yield the name of each analyzer that indexes the fields' text."""
    mapped = state.mapped
    paths = [path for name in fields.names for path in state.spellings_of(name)]
    paths += [copy for path in paths for copy in as_list(mapped[path].get("copy_to", []))]
    paths += [f"{path}.{sub}" for path in paths for sub in mapped.get(path, {}).get("fields", ())]
    for path in paths:
        if "text" in state.types.get(path, ""):
            yield mapped[path].get("analyzer", "default")


def _parts(state: IndexState, analyzer: str) -> Iterator[str]:
    """Yield the type of an analyzer, tokenizer and filters, or the language that one is set to."""

    def setting(kind: str, name: str, option: str, usual: Any = None) -> Any:
        return state.settings.get(f"index.analysis.{kind}.{name}.{option}", usual)

    tokenizer, filters = setting("analyzer", analyzer, "tokenizer"), []
    if tokenizer:
        yield setting("tokenizer", tokenizer, "type", tokenizer)
        filters = as_list(setting("analyzer", analyzer, "filter", []))
    for kind, name in [("filter", name) for name in filters] or [("analyzer", analyzer)]:
        part = setting(kind, name, "type", "custom" if kind == "analyzer" and tokenizer else name)
        if part in _STEMMERS:
            yield setting(kind, name, "language") or setting(kind, name, "name", "english")
        else:
            yield part


def documents_index(fields: Fields, language: Language, *, has_markup: bool) -> dict[str, Any]:
    """Return the settings and mappings of an index for users' documents."""
    body = definition("documents")
    analyzers = body["settings"].pop("analysis")
    kind = language.analyzer if language.analyzer in analyzers else "stemmed"
    if kind == "stemmed" and not has_markup:
        analysis = {"analyzer": {"default": {"type": language.analyzer}}}
    else:
        analysis = analyzers[kind]
        if kind == "stemmed":  # a built-in analyzer takes no filter for markup
            analysis["filter"]["stems"]["language"] = language.analyzer
        if has_markup:
            analysis["analyzer"]["default"].setdefault("char_filter", []).insert(0, "html_strip")
    body["settings"]["analysis"] = analysis
    return {**body, "mappings": {"properties": {name: {"type": "text"} for name in fields.names}}}


def baseline_index(language: Language) -> dict[str, Any]:
    """Return the settings and mappings of an index for BM25, with the engine's own analyzer."""
    body = definition("baseline")
    if language.name != ENGLISH.name:
        body["mappings"]["properties"]["text"] = {"type": "text", "analyzer": language.analyzer}
    return body
