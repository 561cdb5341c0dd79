"""Settling the language in which a corpus is read."""

from collections.abc import Sequence
from dataclasses import replace

from senserank.semantics.analysis.identification import identify
from senserank.semantics.analysis.languages import ENGLISH, Language, language_named
from senserank.semantics.model import Model
from senserank.semantics.profiles import Sample

AUTO = "auto"  # as an option, it takes back an earlier choice


def check_language(option: str | None) -> None:
    """Raise InputError unless the option names a language, is `AUTO` or is not given."""
    chosen_language(option, None)


def chosen_language(option: str | None, model: Model | None) -> Language | None:
    """Return the language that the user has chosen, now or for an earlier model."""
    if option is None:
        return model.language if model and model.language_was_chosen else None
    return None if option == AUTO else language_named(option)


def changes_language(option: str | None, model: Model) -> bool:
    """Whether the option asks for another way of reading than the model has."""
    if chosen := chosen_language(option, model):
        return chosen.name != model.language.name
    return model.language_was_chosen


def with_language(
    sample: Sample, chosen: Language | None = None, by_analyzers: Sequence[Language] = ()
) -> Sample:
    """Give a sample its language: the chosen one, else its analyzers', else that of its texts."""
    if chosen:
        return replace(sample, language=chosen, language_was_chosen=True)
    # Many an index has an English analyzer only because nobody chose another.
    if len(by_analyzers) == 1 and by_analyzers[0] is not ENGLISH:
        return replace(sample, language=by_analyzers[0])
    texts = (" ".join(text) for text in sample.texts)
    among = by_analyzers if len(by_analyzers) > 1 else ()
    usual = ENGLISH if ENGLISH in by_analyzers or not by_analyzers else by_analyzers[0]
    return replace(sample, language=identify(texts, among) or usual)
