"""The engine's analyzers: the language of an index's own, and those of the indexes that we make."""

from collections.abc import Sequence
from typing import Any

from senserank.mappings.analyzer_settings import analyzer_of, parts_of, text_fields
from senserank.mappings.fields import Fields
from senserank.mappings.indexes import IndexState, definition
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
    signs = (
        (part.language or "english") if part.type in _STEMMERS else part.type
        for state in states
        for name in fields.names
        for path in text_fields(state, name)
        for part in parts_of(state, analyzer_of(state, path))
    )
    words = (word for sign in signs for word in sign.lower().split("_"))
    names = (name for word in words for name in _SIGNS.get(word, ()))
    return [LANGUAGES[name] for name in dict.fromkeys(names)]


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
