"""Compiling the lexicon: each way to write a lemma, and the entries that it may stand for."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senserank.semantics.analysis.english import STOP_WORDS
from senserank.semantics.analysis.lexicon import PARTS_OF_SPEECH, Lexicon, extend_key, head_key
from senserank.semantics.analysis.tokenizer import Tokens, tokenize
from senserank.semantics.arrays import Flags, Floats, Ints, Keys, Strings, keys_of, offsets_of_rows
from senserank.semantics.wordnet.entries import IrregularForms, WordNetEntry
from senserank.semantics.wordnet.inflection import Inflector
from senserank.semantics.wsd.given_lemmas import entry_weights
from senserank.semantics.wsd.mentions import pair_keys
from senserank.semantics.wsd.tagged_text import TaggedDocument

SHARE_PSEUDO_COUNT = 10  # a form's rough share of its lemma counts as so many uses in SemCor


class _Candidates(NamedTuple):
    """Pairs of a form and an entry that it may stand for."""

    keys: Keys
    entries: Ints
    weights: Floats


def compile_lexicon(
    entries: list[WordNetEntry],
    senses: Ints,
    hypernyms: list[list[int]],
    irregular: IrregularForms,
    documents: Sequence[TaggedDocument],
) -> tuple[Lexicon, set[str]]:
    """Build the table from each written form to its entries, the most likely first.

    `senses` has the sense of each entry, and `hypernyms` those of each sense. The forms that
    are one word are returned too.
    """
    forms, numbers, shares = _inflect(entries, irregular, documents)
    tokens = _tokenize_lemmas(forms)
    keys, beginnings = _form_keys(tokens, len(forms))
    weights: Floats = shares * entry_weights(entries)[numbers]
    order = np.lexsort((-weights, keys))
    order = order[_word_counts(tokens, len(forms))[order] > 0]  # "does" is no plural of "doe"
    written = _Candidates(keys[order], numbers[order], weights[order])
    heads = _heads(written, _head_entries(entries, senses, hypernyms))
    keys, numbers, weights = _Candidates._make(
        map(np.concatenate, zip(written, heads, strict=True))
    )

    form_keys = np.union1d(keys, beginnings)
    rows = form_keys.searchsorted(keys)
    # "e-mail" and "e mail" are one form, which must not list a sense twice.
    _, firsts = np.unique(pair_keys(rows, senses[numbers]), return_index=True)
    order = firsts[np.lexsort((firsts, rows[firsts]))]
    rows, numbers, weights = rows[order], numbers[order], weights[order]

    parts_of_speech = np.array([PARTS_OF_SPEECH.index(entry.pos) for entry in entries], np.int8)
    lemmas = {entry.lemma for entry in entries}
    lemma_of = {
        form: lemma
        for (lemma, _), variants in reversed(irregular.items())
        for form in variants
        if form not in lemmas and form.isalpha()
    }
    lexicon = Lexicon(
        form_keys=form_keys,
        form_continues=np.isin(form_keys, beginnings),
        candidate_offsets=offsets_of_rows(rows, len(form_keys)).astype(np.int32),
        candidate_senses=senses[numbers].astype(np.int32),
        candidate_priors=np.log(weights / np.bincount(rows, weights)[rows]).astype(np.float32),
        candidate_pos=parts_of_speech[numbers],
        candidate_entries=numbers.astype(np.int32),
        entry_keys=Strings.of(entry.key for entry in entries),
        irregular_forms=Strings.of(lemma_of),
        irregular_lemmas=Strings.of(lemma_of.values()),
    )
    return lexicon, set(filter(str.isalpha, forms))


def _inflect(
    entries: list[WordNetEntry], irregular: IrregularForms, documents: Sequence[TaggedDocument]
) -> tuple[list[str], Ints, Floats]:
    """List each form of each usable entry, with the entry's number and the form's share of it."""
    tagged = [word for document in documents for line in document for word in line if word.id]
    lemma_uses = Counter((word.lemma, word.pos) for word in tagged)
    form_uses = Counter((w.lemma, w.pos, w.text.lower().replace(" ", "_")) for w in tagged)
    inflector = Inflector(entries, irregular)
    forms, numbers, shares = [], [], []
    for number in np.flatnonzero(_usable(entries)).tolist():
        lemma, pos = entries[number].lemma, entries[number].pos
        for form, rough_share in inflector.forms(lemma, pos).items():
            uses = form_uses[lemma, pos, form] + SHARE_PSEUDO_COUNT * rough_share
            forms.append(form)
            numbers.append(number)
            shares.append(uses / (lemma_uses[lemma, pos] + SHARE_PSEUDO_COUNT))
    return forms, np.array(numbers), np.array(shares)


def _head_entries(entries: list[WordNetEntry], senses: Ints, hypernyms: list[list[int]]) -> Ints:
    """Return the entry of each compound noun's last word that it is a kind of, or else -1.

    A used car is a kind of car, but a hot dog is no kind of dog.
    """
    pairs = list(zip((entry.lemma for entry in entries), senses.tolist(), strict=True))
    number_of = {pair: number for number, pair in enumerate(pairs)}
    heads = np.full(len(entries), -1)
    for number, (lemma, sense) in enumerate(pairs):
        *modifiers, head = lemma.replace("-", "_").split("_")
        if not modifiers or entries[number].pos != "n" or head in STOP_WORDS:
            continue
        ancestors = hypernyms[sense]
        while ancestors and heads[number] < 0:
            heads[number] = max(number_of.get((head, ancestor), -1) for ancestor in ancestors)
            ancestors = [parent for ancestor in ancestors for parent in hypernyms[ancestor]]
    return heads


def _heads(written: _Candidates, head_entries: Ints) -> _Candidates:
    """Make a form for the head of each form whose likeliest entry, the first, has a head."""
    keys, firsts = np.unique(written.keys, return_index=True)
    heads = head_entries[written.entries[firsts]]
    kept = np.flatnonzero(heads >= 0)
    return _Candidates(head_key(keys[kept]), heads[kept], np.ones(len(kept)))


def _tokenize_lemmas(lemmas: list[str]) -> Tokens:
    return tokenize([lemma.replace("_", " ") for lemma in lemmas])


def _word_counts(tokens: Tokens, text_count: int) -> Ints:
    """Count each text's tokens that are no stop words."""
    return np.bincount(tokens.text[~tokens.is_stop], minlength=text_count)


def _usable(entries: list[WordNetEntry]) -> Flags:
    """Mark the entries that are worth finding in running text.

    One word plus stop words ("the city", "go to") is more often a coincidence than an entry. Such
    an entry stays if it is a noun that begins with the word ("vitamin A"), or if it is no noun and
    SemCor has it.
    """
    tokens = _tokenize_lemmas([entry.lemma for entry in entries])
    offsets = offsets_of_rows(tokens.text, len(entries))
    words = _word_counts(tokens, len(entries))
    begins_with_word = ~tokens.is_stop[offsets[:-1]]
    is_noun = np.array([entry.pos == "n" for entry in entries])
    is_attested = np.array([entry.count > 0 for entry in entries])
    is_padded = (words == 1) & (np.diff(offsets) > 1)
    return (words > 0) & (~is_padded | np.where(is_noun, begins_with_word, is_attested))


def _form_keys(tokens: Tokens, form_count: int) -> tuple[Keys, Keys]:
    """Return the key of each form, and the keys of their beginnings ("point", "point of")."""
    offsets = offsets_of_rows(tokens.text, form_count)
    places = np.arange(offsets[-1]) - offsets[tokens.text]
    keys = keys_of(tokens.folded)[tokens.spelling]
    for place in range(1, places.max() + 1):
        at = np.flatnonzero(places == place)
        keys[at] = extend_key(keys[at - 1], keys[at])
    return keys[offsets[1:] - 1], np.delete(keys, offsets[1:] - 1)
