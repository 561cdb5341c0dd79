"""Compiling WordNet's and SemCor's files into the arrays of a `WordNet`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.analysis.lexicon import PARTS_OF_SPEECH, Lexicon, extend_key
from senserank.semantics.analysis.tokenizer import Tokens, tokenize
from senserank.semantics.arrays import (
    Flags,
    Floats,
    Ints,
    Keys,
    Strings,
    keys_of,
    offsets_of_rows,
    rows_of,
    select_rows,
)
from senserank.semantics.wordnet.database import Senses, WordNet
from senserank.semantics.wordnet.entries import (
    IrregularForms,
    WordNetEntry,
    read_entries,
    read_irregular_forms,
)
from senserank.semantics.wordnet.evidence import Evidence, evidence_from_counts
from senserank.semantics.wordnet.grammar import Grammar, learn_grammar
from senserank.semantics.wordnet.inflection import Inflector
from senserank.semantics.wordnet.source_files import Synset, read_synsets
from senserank.semantics.wordnet_compiler.cue_weights import cues_from
from senserank.semantics.wordnet_compiler.semcor import read_semcor
from senserank.semantics.wordnet_compiler.sense_vectors import sense_vectors
from senserank.semantics.wsd.cues import TABLE_SIZE
from senserank.semantics.wsd.given_lemmas import entry_weights
from senserank.semantics.wsd.mentions import pair_keys

NEIGHBOUR_WEIGHT = 0.3  # of a linked sense's words, against a sense's own
DEFINITION_SMOOTHING = 20.0
DEFINITION_WEIGHT = 0.3
MAX_DEFINITION_TERMS = 120

_HYPERNYM_SYMBOLS = ("@", "@i")  # a kind of, and an instance of
_ANTONYM_SYMBOLS = ("!",)


def compile_wordnet(folder: Path) -> WordNet:
    """Compile the WordNet and SemCor files that are in a folder."""
    entries = read_entries(folder)
    wordnet = _without_cues(folder, entries)
    semcor = read_semcor(folder)
    return replace(wordnet, cues=cues_from(semcor, wordnet, entries))


def _without_cues(folder: Path, entries: list[WordNetEntry]) -> WordNet:
    """Compile all but the cues, which can be learnt only once the rest exists."""
    synsets = read_synsets(folder)
    row_of = {synset.sense_id: row for row, synset in enumerate(synsets)}
    lexicon = _lexicon(entries, read_irregular_forms(folder), row_of)
    hypernyms = _links(synsets, row_of, only=_HYPERNYM_SYMBOLS)
    roots = np.flatnonzero(np.diff(hypernyms.indptr) == 0)
    depths = dijkstra(hypernyms.T, indices=roots, unweighted=True, min_only=True)
    links = _links(synsets, row_of)
    antonyms = _links(synsets, row_of, only=_ANTONYM_SYMBOLS)
    term_keys, (lemmas, definitions, examples) = _count_terms(synsets, lexicon)
    senses = Senses(
        ids=np.array(list(row_of), "S10"),
        names=Strings.of(", ".join(synset.lemmas) for synset in synsets),
        definitions=Strings.of(synset.definition for synset in synsets),
        hypernym_offsets=hypernyms.indptr,
        hypernyms=hypernyms.indices,
        link_offsets=links.indptr,
        links=links.indices,
        link_is_antonym=antonyms[rows_of(links.indptr), links.indices] > 0,
        # A few verbs sit on a cycle that reaches no root.
        depths=np.nan_to_num(depths, posinf=0).astype(np.int8),
        vectors=sense_vectors(lemmas, definitions, links),
    )
    return WordNet(
        lexicon=lexicon,
        senses=senses,
        definition_evidence=_definition_evidence(
            lemmas + definitions + examples, term_keys, links, lexicon
        ),
        definition_uses=definitions.sum(axis=0).astype(np.int32),
        grammar=_grammar(synsets, lexicon),
        cues=np.zeros(TABLE_SIZE, np.int8),
        license=Strings.of([(folder / "LICENSE").read_text("utf-8")]),
    )


def _links(
    synsets: list[Synset], row_of: dict[str, int], only: tuple[str, ...] = ()
) -> sparse.csr_array:
    """Return a matrix, sense × sense, of all links, or of those with `only` these symbols."""
    pairs = {
        (row, row_of[target])
        for row, synset in enumerate(synsets)
        for symbol, target in synset.pointers
        if not only or symbol in only
    }
    sources, targets = np.array(sorted(pairs), np.int32).T
    return sparse.csr_array((np.ones(len(pairs)), (sources, targets)), shape=(len(synsets),) * 2)


def _lexicon(
    entries: list[WordNetEntry], irregular: IrregularForms, row_of: dict[str, int]
) -> Lexicon:
    """Build the table from each written form to its entries, the most likely first."""
    forms, form_entries, form_shares = _inflect(entries, irregular)
    tokens = _tokenize_lemmas(forms)
    keys, beginnings = _form_keys(tokens, len(forms))
    form_keys = np.union1d(keys, beginnings)

    rows = form_keys.searchsorted(keys)
    senses = np.array([row_of[entry.sense_id] for entry in entries])[form_entries]
    weights = form_shares * entry_weights(entries)[form_entries]
    order = np.lexsort((-weights, rows))
    order = order[_word_counts(tokens, len(forms))[order] > 0]  # "does" is no plural of "doe"
    # "e-mail" and "e mail" are one form, which must not list a sense twice.
    _, firsts = np.unique(pair_keys(rows[order], senses[order]), return_index=True)
    order = order[np.sort(firsts)]
    rows, weights = rows[order], weights[order]

    parts_of_speech = np.array([PARTS_OF_SPEECH.index(entry.pos) for entry in entries], np.int8)
    lemmas = {entry.lemma for entry in entries}
    lemma_of = {
        form: lemma
        for (lemma, _), variants in reversed(irregular.items())
        for form in variants
        if form not in lemmas and form.isalpha()
    }
    return Lexicon(
        form_keys=form_keys,
        form_continues=np.isin(form_keys, beginnings),
        candidate_offsets=offsets_of_rows(rows, len(form_keys)).astype(np.int32),
        candidate_senses=senses[order].astype(np.int32),
        candidate_priors=np.log(weights / np.bincount(rows, weights)[rows]).astype(np.float32),
        candidate_pos=parts_of_speech[form_entries[order]],
        candidate_entries=form_entries[order].astype(np.int32),
        entry_keys=Strings.of(entry.key for entry in entries),
        irregular_forms=Strings.of(lemma_of),
        irregular_lemmas=Strings.of(lemma_of.values()),
    )


def _inflect(
    entries: list[WordNetEntry], irregular: IrregularForms
) -> tuple[list[str], Ints, Floats]:
    """List each form of each usable entry, with the entry's number and the form's share of it."""
    inflector = Inflector(entries, irregular)
    forms, numbers, shares = [], [], []
    for number in np.flatnonzero(_usable(entries)).tolist():
        entry = entries[number]
        for form, share in inflector.forms(entry.lemma, entry.pos).items():
            forms.append(form)
            numbers.append(number)
            shares.append(share)
    return forms, np.array(numbers), np.array(shares)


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


def _count_terms(synsets: list[Synset], lexicon: Lexicon) -> tuple[Keys, list[sparse.csr_array]]:
    """Return all terms, and their counts by sense in the lemmas, definitions and examples."""
    parts = [(", ".join(item.lemmas), item.definition, item.examples) for item in synsets]
    analysis = analyze([text for texts in parts for text in texts], lexicon)
    part_count = len(parts[0])
    term_keys, columns = np.unique(analysis.term_keys[analysis.word_spelling], return_inverse=True)
    counts = sparse.csr_array(
        (np.ones(len(columns)), (analysis.word_text, columns)),
        (part_count * len(synsets), len(term_keys)),
    )
    return term_keys, [counts[part::part_count] for part in range(part_count)]


def _definition_evidence(
    own: sparse.csr_array, term_keys: Keys, links: sparse.csr_array, lexicon: Lexicon
) -> Evidence:
    """Build evidence in which a sense's context is its own text and that of its linked senses."""
    # Only a sense that shares a form with another ever needs evidence.
    is_rival = np.diff(lexicon.candidate_offsets)[rows_of(lexicon.candidate_offsets)] > 1
    has_rival = np.bincount(lexicon.candidate_senses[is_rival], minlength=own.shape[0]) > 0
    counts = sparse.diags_array(has_rival.astype(float)) @ (own + NEIGHBOUR_WEIGHT * (links @ own))
    return evidence_from_counts(
        counts.tocsr(),
        term_keys,
        own.sum(axis=0) / own.sum(),
        smoothing=DEFINITION_SMOOTHING,
        weight=DEFINITION_WEIGHT,
        max_terms=MAX_DEFINITION_TERMS,
    )


def _grammar(synsets: list[Synset], lexicon: Lexicon) -> Grammar:
    """Learn the grammar from the examples, where the illustrated word's part of speech is known."""
    analysis = analyze([synset.examples for synset in synsets], lexicon)
    candidates, offsets = select_rows(lexicon.candidate_offsets, analysis.mention_form)
    mentions = rows_of(offsets)
    illustrated = analysis.mention_text[mentions]
    tagged = lexicon.candidate_senses[candidates] == illustrated
    return learn_grammar(analysis, mentions[tagged], lexicon.candidate_pos[candidates[tagged]])
