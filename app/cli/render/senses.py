"""Renders the WordNet senses of a text, or those stored for a document."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from senserank.cli.render.text import WIDTH, excerpt
from senserank.mappings.stored_senses import StoredSenses
from senserank.semantics.feature_names import Sense, WordSense
from senserank.terminal import one_line

if TYPE_CHECKING:
    from senserank.api.lexicon import Lexicon

_MAX_WORD_WIDTH = 30
_MEANING_WIDTH = WIDTH - 20  # the rest is for the sense's id and count


def sense_lines(words: list[WordSense]) -> Iterator[str]:
    """Yield each word beside its sense's id and definition."""
    width = min(max(len(item.word) for item in words), _MAX_WORD_WIDTH)
    for item in words:
        sense = item.sense
        meaning = f"{sense.id}  {item.lemma}: {sense.definition}" if sense else "(not in WordNet)"
        yield f"{one_line(item.word):<{width}}  {meaning}"


def possible_sense_lines(senses: list[Sense]) -> Iterator[str]:
    """Yield each sense's id, synonyms and definition."""
    for sense in senses:
        yield f"{sense.id}  {sense.synonyms}: {sense.definition}"
    if not senses:
        yield "(not in WordNet)"


def lexicon_lines(lexicon: "Lexicon") -> Iterator[str]:
    """Yield a line for each entry of an index's lexicon."""
    for kind, groups in (("match", lexicon.match), ("never", lexicon.never)):
        yield from (f"{kind}  {one_line(', '.join(words))}" for words in groups)
    for word, sense in lexicon.senses.items():
        meaning = f"{sense.id} ({sense.definition})" if sense else "none"
        yield f"sense  {one_line(word)} = {meaning}"
    if not any(vars(lexicon).values()):
        yield "The lexicon is empty."


def stored_sense_lines(stored: StoredSenses) -> Iterator[str]:
    """Yield a document's stored senses, and then its SVD vector."""
    state = "current" if stored.is_current else "stale: the text has changed since"
    yield f"{one_line(stored.id)} in {stored.index} (model {stored.model}; {state})"
    yield "senses, with their counts (* marks a key sense, one of those that best describe it):"
    for item in stored.senses:
        meaning = excerpt((item.sense.synonyms, item.sense.definition), _MEANING_WIDTH)
        yield f"  {'*' if item.is_key else ' '} {item.sense.id} {item.count:>3}  {meaning}"
    yield f"SVD vector: {' '.join(map(str, stored.vector))}"
