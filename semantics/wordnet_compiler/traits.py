"""Compiling the traits of words and entries that help where SemCor has too few examples."""

from collections.abc import Sequence

import numpy as np

from senserank.semantics.analysis.english import STOP_WORDS
from senserank.semantics.analysis.lexicon import PARTS_OF_SPEECH, Lexicon
from senserank.semantics.arrays import Floats, Ints, find, keys_of, rows_of
from senserank.semantics.wordnet.categories import FIRST_LISTED, UNKNOWN, Categories
from senserank.semantics.wordnet.entries import WordNetEntry
from senserank.semantics.wordnet.source_files import Synset

# Log odds, fitted on SemCor.
UNSEEN_BONUS = 0.6
LINKS_WEIGHT = 0.33
PLACE_WEIGHT = -0.2

_PERSON, _LOCATION = 18, 15  # in WordNet's file `lexnames`
_NAMED_PERSON, _NAMED_LOCATION, _OTHER_NAME, _PROPER_ADJECTIVE = range(45, 49)
_ENDINGS = ("ss", "ing", "ed", "ly", "s", "")  # a word has the first that fits
_SHARE_STEPS = (0.1, 0.7)  # a part of speech is rare, possible or usual for a word


def entry_biases(entries: Sequence[WordNetEntry], synsets: Sequence[Synset]) -> Floats:
    """Return what to add to each entry's log prior. `synsets` has the synset of each entry.

    A sense with many links is a common one, and a synset lists its usual word first. An entry that
    SemCor lacks is likelier than its count says.
    """
    links = [len({target for _, target in synset.pointers}) for synset in synsets]
    places = [
        [name.lower() for name in synset.lemmas].index(entry.lemma.replace("_", " "))
        for entry, synset in zip(entries, synsets, strict=True)
    ]
    is_unseen = np.array([entry.count == 0 for entry in entries])
    biases = LINKS_WEIGHT * np.log1p(links) + PLACE_WEIGHT * np.log1p(places)
    return (biases + UNSEEN_BONUS * is_unseen).astype(np.float32)


def compile_categories(
    entries: Sequence[WordNetEntry], synsets: Sequence[Synset], lexicon: Lexicon, words: set[str]
) -> Categories:
    """Classify the entries, the stop words and the `words`. `synsets` has each entry's synset."""
    of_entries = FIRST_LISTED + np.array(list(map(_category, entries, synsets)), np.uint8)
    stop_words, others = sorted(STOP_WORDS), sorted(words - STOP_WORDS)
    forms, offsets = find(lexicon.form_keys, keys_of(others)), lexicon.candidate_offsets
    known = np.flatnonzero((forms >= 0) & (offsets[forms] < offsets[forms + 1]))
    others, forms = [others[at] for at in known], forms[known]
    kinds = np.append(np.arange(len(stop_words)), len(stop_words) + _kinds(others, forms, lexicon))
    likeliest = of_entries[lexicon.candidate_entries[offsets[forms]]]
    categories = np.append(np.full(len(stop_words), UNKNOWN), likeliest)
    keys = keys_of(stop_words + others)
    order = keys.argsort()
    return Categories(
        of_entries=of_entries,
        word_keys=keys[order],
        word_kinds=(FIRST_LISTED + kinds[order]).astype(np.uint16),
        word_categories=categories[order].astype(np.uint8),
    )


def _category(entry: WordNetEntry, synset: Synset) -> int:
    """Return the number of an entry's lexicographer file, unless it is written with capitals."""
    file = int(entry.key.partition("%")[2].split(":")[1])
    if entry.lemma.replace("_", " ") in synset.lemmas:
        return file
    if entry.pos != "n":
        return _PROPER_ADJECTIVE
    return {_PERSON: _NAMED_PERSON, _LOCATION: _NAMED_LOCATION}.get(file, _OTHER_NAME)


def _kinds(words: list[str], forms: Ints, lexicon: Lexicon) -> Ints:
    """Number each word by its ending, and by how likely each part of speech is for its form."""
    shares = np.zeros((len(lexicon.form_keys), len(PARTS_OF_SPEECH)))
    cells = rows_of(lexicon.candidate_offsets), lexicon.candidate_pos
    np.add.at(shares, cells, np.exp(lexicon.candidate_priors))
    steps = np.digitize(shares[forms], _SHARE_STEPS)
    endings = [next(at for at, end in enumerate(_ENDINGS) if word.endswith(end)) for word in words]
    sizes = len(_ENDINGS), *[len(_SHARE_STEPS) + 1] * len(PARTS_OF_SPEECH)
    return np.ravel_multi_index((np.array(endings), *steps.T), sizes)
