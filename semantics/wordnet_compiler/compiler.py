"""Compiling WordNet's and SemCor's files into the arrays of a `WordNet`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from senserank.semantics.analysis.analyzer import Analysis, analyze
from senserank.semantics.analysis.lexicon import Lexicon
from senserank.semantics.arrays import Keys, Strings, rows_of, select_rows
from senserank.semantics.wordnet.database import Senses, WordNet
from senserank.semantics.wordnet.entries import (
    IrregularForms,
    WordNetEntry,
    read_entries,
    read_irregular_forms,
)
from senserank.semantics.wordnet.evidence import Evidence, evidence_from_counts
from senserank.semantics.wordnet.grammar import Grammar, learn_grammar
from senserank.semantics.wordnet.source_files import Synset, read_synsets
from senserank.semantics.wordnet_compiler.cue_weights import cues_from
from senserank.semantics.wordnet_compiler.forms import compile_lexicon
from senserank.semantics.wordnet_compiler.phrases import without_loose_phrases
from senserank.semantics.wordnet_compiler.semcor import read_semcor
from senserank.semantics.wordnet_compiler.sense_vectors import sense_vectors
from senserank.semantics.wordnet_compiler.traits import compile_categories, entry_biases
from senserank.semantics.wsd.cues import TABLE_SIZE
from senserank.semantics.wsd.tagged_text import TaggedDocument

NEIGHBOUR_WEIGHT = 0.3  # of a linked sense's words, against a sense's own
DEFINITION_SMOOTHING = 20.0
DEFINITION_WEIGHT = 0.3
MAX_DEFINITION_TERMS = 120
GRAMMAR_WEIGHT = 0.6
CONSENSUS_WEIGHT = 0.5
MAX_DEFICIT = 5.0  # in log odds

_HYPERNYM_SYMBOLS = ("@", "@i")  # a kind of, and an instance of
_ANTONYM_SYMBOLS = ("!",)


def compile_wordnet(folder: Path) -> WordNet:
    """Compile the WordNet and SemCor files that are in a folder."""
    entries, synsets, semcor = read_entries(folder), read_synsets(folder), read_semcor(folder)
    notice = (folder / "LICENSE").read_text("utf-8")
    return compile_sources(entries, synsets, semcor, read_irregular_forms(folder), notice)


def compile_sources(
    entries: list[WordNetEntry],
    synsets: list[Synset],
    semcor: list[TaggedDocument],
    irregular: IrregularForms,
    notice: str,
) -> WordNet:
    """Compile what has been read from the files."""
    row_of = {synset.sense_id: row for row, synset in enumerate(synsets)}
    hypernyms = _links(synsets, row_of, only=_HYPERNYM_SYMBOLS)
    entry_senses = np.array([row_of[entry.sense_id] for entry in entries])
    parents = hypernyms.tolil().rows.tolist()
    lexicon, words = compile_lexicon(entries, entry_senses, parents, irregular, semcor)
    lexicon = without_loose_phrases(lexicon, semcor)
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
    entry_synsets = [synsets[sense] for sense in entry_senses]
    illustrations = analyze([synset.examples for synset in synsets], lexicon)
    wordnet = WordNet(
        lexicon=lexicon,
        senses=senses,
        definition_evidence=_definition_evidence(
            lemmas + definitions + examples, term_keys, links, lexicon
        ),
        definition_uses=definitions.sum(axis=0).astype(np.int32),
        grammar=_grammar(illustrations, lexicon),
        # The cues are learnt from what the rest makes of SemCor, before a word's mentions vote.
        cues=np.zeros(TABLE_SIZE, np.int8),
        consensus_weight=0.0,
        categories=compile_categories(entries, entry_synsets, lexicon, words),
        entry_biases=entry_biases(entries, entry_synsets),
        max_deficit=MAX_DEFICIT,
        license=Strings.of([notice]),
    )
    cues = cues_from(semcor, illustrations, wordnet, entries)
    return replace(wordnet, cues=cues, consensus_weight=CONSENSUS_WEIGHT)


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


def _grammar(analysis: Analysis, lexicon: Lexicon) -> Grammar:
    """Learn the grammar from the examples, where the illustrated word's part of speech is known."""
    candidates, offsets = select_rows(lexicon.candidate_offsets, analysis.mention_form)
    mentions = rows_of(offsets)
    illustrated = analysis.mention_text[mentions]
    tagged = lexicon.candidate_senses[candidates] == illustrated
    parts_of_speech = lexicon.candidate_pos[candidates[tagged]]
    return learn_grammar(analysis, mentions[tagged], parts_of_speech, GRAMMAR_WEIGHT)
