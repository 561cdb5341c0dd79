"""Checking a user's changes to an index's lexicon, and making them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from senserank.semantics.errors import InputError
from senserank.semantics.model import Model
from senserank.semantics.ranking.index_lexicon import (
    MAX_ENTRY_TOKENS,
    Entries,
    Key,
    phrases_of,
)
from senserank.semantics.ranking.steering import MAX_WAYS

MAX_ENTRIES = 5000
MAX_CHARACTERS = 100  # of a word or phrase


@dataclass(frozen=True)
class Changes:
    """What to do to a lexicon. Removing comes first, so one change can replace an entry."""

    match: Sequence[Sequence[str]]
    never: Sequence[Sequence[str]]
    senses: Mapping[str, str | None]
    remove: Sequence[str]  # every entry that has one of these words
    clear: bool

    def __bool__(self) -> bool:
        return any(vars(self).values())


def changed(old: Entries, changes: Changes, model: Model) -> Entries:
    """Return the entries after the changes. Raises InputError, unless all of them can be made."""
    if len(changes.match) + len(changes.never) + len(changes.senses) > MAX_ENTRIES:
        raise InputError(f"a lexicon may have {MAX_ENTRIES:,} entries")
    old = Entries() if changes.clear else old
    groups = [_group(words, "match", MAX_WAYS) for words in changes.match]
    pairs = [_group(words, "never match", 2) for words in changes.never]
    senses = {_cleaned(word): _sense_id(sense, model) for word, sense in changes.senses.items()}
    removed = list(map(_cleaned, changes.remove))
    known = [*_words_in([*old.matches, *old.never]), *dict(old.senses)]
    keys = _keys([*_words_in([*groups, *pairs]), *senses, *removed], known, model)

    def keys_of(words: Iterable[str]) -> frozenset[Key]:
        return frozenset(keys[word] for word in words)

    for group in (*groups, *pairs):
        if len(keys_of(group)) == 1:
            raise InputError(f"{' and '.join(map(repr, group))} are one word to the index's model")
    known_keys, gone = keys_of(known), keys_of(removed)
    if absent := [word for word in removed if keys[word] not in known_keys]:
        raise InputError(f"the lexicon has no entry with {absent[0]!r}")

    def updated(
        earlier: Iterable[tuple[str, ...]], added: list[tuple[str, ...]]
    ) -> list[tuple[str, ...]]:
        kept = [group for group in earlier if gone.isdisjoint(keys_of(group))]
        return list({keys_of(group): group for group in (*kept, *added)}.values())

    groups, pairs = updated(old.matches, groups), updated(old.never, pairs)
    grouped = {keys_of((a, b)) for group in groups for a in group for b in group}
    if both := next((pair for pair in pairs if keys_of(pair) in grouped), None):
        raise InputError(f"{both[0]!r} and {both[1]!r} can't both match and never match")
    by_key = {keys[word]: (word, sense) for word, sense in old.senses if keys[word] not in gone}
    by_key |= {keys[word]: (word, sense) for word, sense in senses.items()}
    new = Entries(tuple(groups), tuple((a, b) for a, b in pairs), tuple(by_key.values()))
    if len(new) > MAX_ENTRIES:
        raise InputError(f"a lexicon may have {MAX_ENTRIES:,} entries")
    return new


def _words_in(groups: Iterable[Sequence[str]]) -> list[str]:
    return [word for group in groups for word in group]


def _cleaned(word: str) -> str:
    """Return a word or phrase with single spaces. Raises InputError if it is too long."""
    if len(word) > MAX_CHARACTERS:
        raise InputError(f"{word[:30]!r}… is longer than {MAX_CHARACTERS} characters")
    return " ".join(word.encode(errors="replace").decode().split())


def _group(words: Sequence[str], purpose: str, most: int) -> tuple[str, ...]:
    """Check the number of words that are to match, or never to."""
    group = () if isinstance(words, str) else tuple(dict.fromkeys(map(_cleaned, words)))
    if not 2 <= len(group) <= most:
        count = "2" if most == 2 else f"2 to {most}"
        raise InputError(f"give {count} different words that {purpose}; got {words!r}")
    return group


def _sense_id(sense: str | None, model: Model) -> str | None:
    """Check the id of a sense."""
    if sense is None:
        return None
    if not model.language.is_english:
        raise InputError("only the words of an English index have senses")
    if (name := sense.strip().lower()).encode(errors="replace") not in model.wordnet.senses.ids:
        raise InputError(f"{sense!r} is no sense's id; `senserank senses --all WORD` lists them")
    return name


def _keys(new: list[str], known: list[str], model: Model) -> dict[str, Key]:
    """Return the key of each word. Raises InputError for a new one that no query could have."""
    words = [*new, *known]
    phrases = dict(zip(words, phrases_of(words, model) if words else [], strict=True))
    for word in new:
        if not 1 <= len(phrases[word].key) <= MAX_ENTRY_TOKENS:
            raise InputError(f"{word!r} must have from 1 to {MAX_ENTRY_TOKENS} words")
    return {word: phrase.key for word, phrase in phrases.items()}
