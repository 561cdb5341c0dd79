"""An index's own vocabulary, as its user keeps it, and where a query has its words."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.analysis.marks import lemma_marks
from senserank.semantics.arrays import find
from senserank.semantics.model import Model

MAX_ENTRY_TOKENS = 8
MAX_LOOKED_AT_CHARACTERS = 1000  # in a longer query one word hardly matters

Key = tuple[tuple[int, int], ...]  # the stem and lemma of each token, so any form of a word has it


class Entries(msgspec.Struct, frozen=True):
    """What a user has said about the words of one index."""

    matches: tuple[tuple[str, ...], ...] = ()  # the words of each group stand for each other
    never: tuple[tuple[str, str], ...] = ()
    senses: tuple[tuple[str, str | None], ...] = ()  # a word, and its sense's id or None

    def __len__(self) -> int:
        return len(self.matches) + len(self.never) + len(self.senses)


class Phrase(NamedTuple):
    """Some tokens in a row."""

    words: list[str]  # as written
    key: Key
    terms: list[int]  # per token; -1 for a stop word

    @property
    def text(self) -> str:
        """Its words, with spaces between."""
        return " ".join(self.words)

    def part(self, start: int, end: int | None = None) -> "Phrase":
        """Return some of its tokens."""
        return Phrase(self.words[start:end], self.key[start:end], self.terms[start:end])


def phrases_of(texts: Sequence[str], model: Model) -> list[Phrase]:
    """Read each text as one phrase."""
    lexicon = model.wordnet.lexicon
    analysis = analyze(texts, lexicon, model.language)
    tokens, spelling = analysis.tokens, analysis.tokens.spelling
    lemmas = lemma_marks(find(lexicon.form_keys, analysis.spelling_keys), lexicon)
    lemmas = lemmas * model.language.is_english
    stems = analysis.term_keys[spelling]
    whole = Phrase(
        [tokens.spellings[at] for at in spelling.tolist()],
        tuple(zip(stems.tolist(), lemmas[spelling].tolist(), strict=True)),
        np.where(tokens.is_stop, -1, model.vocabulary.terms_of(stems)).tolist(),
    )
    offsets = np.searchsorted(tokens.text, np.arange(len(texts) + 1)).tolist()
    return [whole.part(offsets[row], offsets[row + 1]) for row in range(len(texts))]


class IndexLexicon:
    """The entries as one model reads them. They are looked up by the keys of a query's phrases."""

    def __init__(self, entries: Entries, model: Model) -> None:
        self.entries, self._model = entries, model
        words = [word for group in (*entries.matches, *entries.never) for word in group]
        words += [word for word, _ in entries.senses]
        phrases = dict(zip(words, phrases_of(words, model) if words else [], strict=True))
        self.never: dict[Key, list[Phrase]] = {}
        for pair in entries.never:
            for word, other in (pair, pair[::-1]):
                self.never.setdefault(phrases[word].key, []).append(phrases[other])
        self.matches: dict[Key, dict[str, Phrase]] = {}  # each with itself among them
        for group in entries.matches:
            for key in (phrases[word].key for word in group):
                allowed = (word for word in group if not self.bars(key, phrases[word].key))
                self.matches.setdefault(key, {}).update({word: phrases[word] for word in allowed})
        ids = model.wordnet.senses.ids.tolist() if entries.senses else []
        rows = {name: row for row, name in enumerate(ids)}
        self.senses = {
            phrases[word].key: rows.get(sense.encode()) if sense else None
            for word, sense in entries.senses
        }

    def __bool__(self) -> bool:
        return bool(self.entries)

    def bars(self, key: Key, other: Key) -> bool:
        """Whether two phrases must never match."""
        return any(phrase.key == other for phrase in self.never.get(key, ()))

    def read(self, text: str) -> Phrase:
        """Read a query, in order to find entries in it."""
        if not self or len(text) > MAX_LOOKED_AT_CHARACTERS:
            return Phrase([], (), [])
        return phrases_of([text], self._model)[0]


def cut_at(text: Phrase, entries: Container[Key]) -> Iterator[tuple[Phrase, bool]]:
    """Cut a text into phrases, and say of each whether it has an entry. The longest entry wins.

    A stop word has none, so that an entry for "IT" leaves "it" alone.
    """
    done = start = 0
    while start < len(text.key):
        ends = range(min(start + MAX_ENTRY_TOKENS, len(text.key)), start, -1)
        end = next((end for end in ends if text.key[start:end] in entries), None)
        if end is None or max(text.terms[start:end]) < 0:
            start += 1
            continue
        if done < start:
            yield text.part(done, start), False
        yield text.part(start, end), True
        done = start = end
    if done < len(text.key):
        yield text.part(done), False


def found_in(text: Phrase, entries: Container[Key]) -> list[Phrase]:
    """Return the phrases of a text that have entries."""
    return [phrase for phrase, has_entry in cut_at(text, entries) if has_entry]
