"""Telling the language of a sample of texts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

from senserank.semantics.analysis.languages import BY_CODE, ENGLISH, OTHER, Language
from senserank.semantics.analysis.markup import without_markup

MAX_PASSAGES = 100
PASSAGE_CHARACTERS = 400  # short texts are put together, since a few words say little
MIN_WORDS = 4
MIN_CONFIDENCE = 0.7
MIN_ENGLISH_SHARE = 0.08  # of words that are these; English prose has twice as many

_ONLY_ENGLISH = frozenset(["the", "and", "of", "with", "that", "this", "from", "are", "you", "how"])
_LATIN = re.compile("[A-Za-z\u00c0-\u024f\u1e00-\u1eff]")
_NO_LANGUAGE = "zxx"  # numbers, codes and the like


def identify(texts: Iterable[str], among: Sequence[Language] = ()) -> Language | None:
    """Return the language that most of the texts are in, or None if they don't show one.

    With `among`, only passages in one of those languages count.
    """
    passages = list(islice(_passages(texts), MAX_PASSAGES))
    votes = Counter(map(_language_of, passages))
    # Lists of names and codes may look a little like any language.
    unsure = votes.pop(None, 0)
    ranked = [item for item in votes.most_common() if not among or item[0] in among]
    return ranked[0][0] if ranked and (among or 3 * ranked[0][1] > unsure) else None


def _passages(texts: Iterable[str]) -> Iterator[str]:
    """Yield the beginnings of long texts, and runs of short ones."""
    passage = ""
    for text in texts:
        words = without_markup(text).split(maxsplit=PASSAGE_CHARACTERS)
        passage += f" {' '.join(words)[:PASSAGE_CHARACTERS]}"
        if len(passage) >= PASSAGE_CHARACTERS:
            yield passage
            passage = ""
    if passage.strip():
        yield passage


def _language_of(passage: str) -> Language | None:
    words = passage.lower().split()
    english = sum(map(_ONLY_ENGLISH.__contains__, words))
    if passage.isascii() and english >= MIN_ENGLISH_SHARE * len(words):
        return ENGLISH
    if passage.isascii() and len(words) < MIN_WORDS:
        return None
    ranked = _identifier().rank(passage.encode(errors="replace").decode().lower())
    (code, confidence), (runner_up, rest) = ranked[:2]
    if BY_CODE.get(runner_up) is not ENGLISH:  # Danish or Norwegian, say, but surely one of them
        confidence += rest
    # In another script any guess is better than English.
    is_latin = len(_LATIN.findall(passage)) >= sum(map(str.isalpha, passage)) / 2
    if code == _NO_LANGUAGE or (is_latin and confidence < MIN_CONFIDENCE):
        return None
    return BY_CODE.get(code, OTHER)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # takes half a second to load

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
