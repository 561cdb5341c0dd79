"""Renders the WordNet senses of a text, or those stored for a document."""

from collections.abc import Iterator

from senserank.cli.render.text import WIDTH, excerpt
from senserank.mappings.stored_senses import StoredSenses
from senserank.semantics.feature_names import WordSense
from senserank.terminal import one_line

_MAX_WORD_WIDTH = 30
_MEANING_WIDTH = WIDTH - 20  # the rest is for the sense's id and count


def sense_lines(words: list[WordSense]) -> Iterator[str]:
    """Yield each word beside its sense's id and definition."""
    width = min(max(len(item.word) for item in words), _MAX_WORD_WIDTH)
    for item in words:
        sense = item.sense
        meaning = f"{sense.id}  {item.lemma}: {sense.definition}" if sense else "(not in WordNet)"
        yield f"{one_line(item.word):<{width}}  {meaning}"


def stored_sense_lines(stored: StoredSenses) -> Iterator[str]:
    """Yield a document's stored senses, and then its SVD vector."""
    state = "current" if stored.is_current else "stale: the text has changed since"
    yield f"{one_line(stored.id)} in {stored.index} (model {stored.model}; {state})"
    yield "senses, with their counts (* marks a key sense, one of those that best describe it):"
    for item in stored.senses:
        meaning = excerpt((item.sense.synonyms, item.sense.definition), _MEANING_WIDTH)
        yield f"  {'*' if item.is_key else ' '} {item.sense.id} {item.count:>3}  {meaning}"
    yield f"SVD vector: {' '.join(map(str, stored.vector))}"
