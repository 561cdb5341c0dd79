"""Paper A's disambiguation: the Z-test, the initial counts, Naive Bayes and EM."""

from collections import Counter
from dataclasses import replace
from math import log, log2
from statistics import mean, pstdev

import numpy as np
import pytest
from corpora import random_texts
from scipy import sparse

from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.wordnet.evidence import evidence_from_counts
from senserank.semantics.wsd import cues, discourse
from senserank.semantics.wsd.context import CONTEXT_REACH
from senserank.semantics.wsd.disambiguation import (
    disambiguate,
    generality,
    naive_bayes,
    untrained,
)
from senserank.semantics.wsd.mentions import Groups
from senserank.semantics.wsd.training import (
    SenseTraining,
    initial_shares,
    select_features,
    train_senses,
    z_scores,
)

CAR = b"02958343-n"


def random_analysis(seed, wordnet):
    texts = [text.body for text in random_texts(seed, 60)]
    texts.append(" ".join(texts[:8]).replace(".", ""))  # longer than a context reaches
    return analyze(texts, wordnet.lexicon)


def naive_context(analysis, mention):
    """The terms near a mention in its sentence, other than its own."""
    start, end = analysis.mention_start[mention], analysis.mention_end[mention]
    terms = analysis.term_keys[analysis.word_spelling].tolist()
    return [
        terms[word]
        for word in range(max(start - CONTEXT_REACH, 0), min(end + CONTEXT_REACH, len(terms)))
        if analysis.word_sentence[word] == analysis.word_sentence[start]
        and terms[word] != terms[start]
    ]


def evidence_for(evidence, sense):
    cells = slice(evidence.offsets[sense], evidence.offsets[sense + 1])
    keys = evidence.term_keys[evidence.columns[cells]]
    return dict(zip(keys.tolist(), evidence.weights[cells].tolist(), strict=True))


def test_z_scores_of_a_worked_example():
    # With equal frequencies, joint counts of 1, 2 and 4 are one bit of information apart.
    joint = sparse.csr_array([[0, 1.0, 2, 4], [5, 0, 0, 0], [3, 3, 0, 0], [0, 0, 0, 0]])
    spread = pstdev([0, 1, 2])
    expected = [-1 / spread, 0, 1 / spread, 0, 0, 0]  # a row with no spread selects nothing
    assert z_scores(joint, np.full(4, 10.0)) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_feature_selection_equals_the_naive_z_test(wordnet, seed):
    analysis = random_analysis(seed, wordnet)
    settings = SenseTraining(z_threshold=0.55, min_joint_count=2)
    terms = analysis.term_keys[analysis.word_spelling]
    frequency = Counter(terms.tolist())
    targets = terms[analysis.mention_start].tolist()
    contexts = [naive_context(analysis, mention) for mention in range(len(targets))]

    def passing(target):
        near = Counter(w for t, c in zip(targets, contexts, strict=True) if t == target for w in c)
        information = {
            word: log2(len(terms) * count / (frequency[target] * frequency[word]))
            for word, count in near.items()
            if count >= settings.min_joint_count
        }
        values = list(information.values()) or [0]
        bar = mean(values) + settings.z_threshold * pstdev(values) + 1e-9
        return {word for word, value in information.items() if value > bar}

    passed = {target: passing(target) for target in frequency}
    keys, word_terms, counts = np.unique(terms, return_inverse=True, return_counts=True)
    expected = [
        [context.count(key) * (key in passed[target]) for key in keys.tolist()]
        for target, context in zip(targets, contexts, strict=True)
    ]
    selected = select_features(analysis, word_terms, counts.astype(float), settings)
    assert selected.nnz
    assert selected.toarray().tolist() == expected


def test_each_of_i_senses_starts_with_one_ith_and_synonyms_pool_theirs(wordnet):
    # "car" has five senses, "automobile" a noun and a verb, and "motorcar" one.
    shares = initial_shares(analyze(["car, automobile, motorcar"], wordnet.lexicon), wordnet)
    assert shares.data == pytest.approx([1 / 5] * 5 + [1 / 2] * 2 + [1])
    pooled = shares.sum(axis=0)[wordnet.senses.ids == CAR]
    assert pooled == pytest.approx([1 / 5 + 1 / 2 + 1])


def test_evidence_is_the_smoothed_likelihood_over_that_of_an_unseen_term():
    counts = sparse.csr_array([[3.0, 1, 0], [0, 0, 0], [0, 0, 2]])
    keys, probabilities = np.array([10, 20, 30], np.uint64), np.array([0.5, 0.25, 0.25])

    def rows(max_terms):
        evidence = evidence_from_counts(
            counts, keys, probabilities, smoothing=2, weight=0.5, max_terms=max_terms
        )
        return [pytest.approx(evidence_for(evidence, sense), rel=1e-3) for sense in range(3)]

    first = {10: 0.5 * log((3 / 4 + 1) / 1), 20: 0.5 * log((1 / 4 + 0.5) / 0.5)}
    last = {30: 0.5 * log((1 + 0.5) / 0.5)}
    assert rows(max_terms=9) == [first, {}, last]
    assert rows(max_terms=1) == [{10: first[10]}, {}, last]


def naive_evidence(analysis, mention, sense, tables):
    rows = [evidence_for(table, sense) for table in tables]
    return sum(row.get(term, 0) for row in rows for term in naive_context(analysis, mention))


def naive_topic_cosine(analysis, mention, sense, wordnet):
    lexicon, forms, starts = wordnet.lexicon, analysis.mention_form, analysis.mention_start
    uses = generality(analysis.term_keys, wordnet)[analysis.word_spelling[starts]]
    documents, rest = analysis.word_text[starts] // 2, np.zeros(wordnet.senses.vectors.shape[1])
    for form in set(forms[documents == documents[mention]]) - {forms[mention]}:
        same = np.flatnonzero((forms == form) & (documents == documents[mention]))
        commonest = lexicon.candidate_senses[lexicon.candidate_offsets[form]]
        weight = len(same) ** 0.5 * log(len(wordnet.senses) / (1 + uses[same[0]]))
        rest += weight * wordnet.senses.vectors[commonest]
    return rest @ wordnet.senses.vectors[sense] / (rest @ rest + 1) ** 0.5 / discourse.VECTOR_SCALE


@pytest.mark.parametrize("seed", range(2))
def test_scores_equal_the_evidence_summed_word_by_word(wordnet, seed):
    analysis, lexicon = random_analysis(seed, wordnet), wordnet.lexicon
    model = train_senses(analysis, wordnet, SenseTraining(z_threshold=0, min_joint_count=1))
    assert len(model.evidence.weights)
    wordnet = replace(wordnet, max_deficit=np.inf, consensus_weight=0.0)
    choices, plain = disambiguate(analysis, wordnet, model), naive_bayes(analysis, lexicon, model)
    grammar = wordnet.grammar.log_odds(analysis)
    places = cues.find_cues(analysis, np.zeros(0, int), wordnet.categories).places
    documents, forms = analysis.word_text[analysis.mention_start] // 2, analysis.mention_form
    tables = wordnet.definition_evidence, model.evidence
    for mention in np.flatnonzero(np.diff(choices.offsets) > 1)[::3]:  # a lone sense needs none
        form, cells = forms[mention], slice(*choices.offsets[mention : mention + 2])
        same = np.flatnonzero((forms == form) & (documents == documents[mention]))
        expected, expected_plain = [], []
        for candidate in range(*lexicon.candidate_offsets[form : form + 2]):
            sense, entry = lexicon.candidate_senses[candidate], lexicon.candidate_entries[candidate]
            prior = lexicon.candidate_priors[candidate] + model.priors[sense]
            expected_plain.append(prior + naive_evidence(analysis, mention, sense, tables[1:]))
            others = sum(naive_evidence(analysis, m, sense, tables) for m in same if m != mention)
            labels = np.full(places.shape[1], wordnet.categories.of_entries[entry], int)
            labels[: cues.ENTRY_CUES] = entry
            expected.append(
                prior
                + wordnet.entry_biases[entry]
                + naive_evidence(analysis, mention, sense, tables)
                + grammar[mention, lexicon.candidate_pos[candidate]]
                + cues.STEP * wordnet.cues.take(places[mention] + labels, mode="wrap").sum()
                + discourse.POOLING * others / (len(same) + 1)
                + discourse.TOPIC_WEIGHT * naive_topic_cosine(analysis, mention, sense, wordnet)
            )
        assert plain.scores[cells] == pytest.approx(expected_plain, abs=1e-4)
        assert choices.scores[cells] == pytest.approx(expected, abs=1e-3)
        assert choices.scores[choices.best[mention]] == choices.scores[cells].max()


def test_cues_learn_which_entry_goes_with_which_neighbour():
    # Two entries with equal scores; the cue at place 100 goes with the first, 500 with the second.
    places, entries = np.array([[100], [500]] * 20), np.array([0, 1] * 40)
    offsets, is_right = np.arange(0, 81, 2), np.array([True, False, False, True] * 20)
    scores = np.zeros(80, np.float32)
    found = cues.Cues(places, entries, categories=np.zeros(80, np.uint8))
    cues.add_cues(scores, offsets, found, cues.learn_cues(scores, offsets, found, is_right))
    assert ((scores > 0) == is_right).all()


def test_a_categorys_cues_serve_entries_that_were_never_seen():
    places = np.arange(1000, 9000, 1000) + np.array([[0], [500]] * 20)
    offsets, is_right = np.arange(0, 81, 2), np.array([True, False, False, True] * 20)
    scores = np.zeros(80, np.float32)
    seen = cues.Cues(places, np.array([0, 1] * 40), np.array([4, 9] * 40, np.uint8))
    table = cues.learn_cues(scores, offsets, seen, is_right)
    cues.add_cues(scores, offsets, seen._replace(entries=seen.entries + 2), table)
    assert ((scores > 0) == is_right).all()


def test_each_mention_of_a_word_gets_the_votes_of_the_others():
    # Mentions 0 to 2 are of one word, and chose its senses 0, 0 and 1. Mention 3 is of another.
    scores, offsets, best = np.zeros(8, np.float32), np.arange(0, 9, 2), np.array([0, 2, 5, 6])
    discourse.add_consensus(scores, 0.5, offsets, best, Groups(np.array([0, 3, 4]), np.arange(4)))
    assert scores == pytest.approx(0.5 * np.log([2, 2, 2, 2, 3, 1, 1, 1]))


@pytest.mark.parametrize("seed", range(2))
def test_passing_over_hopeless_candidates_hardly_changes_a_choice(wordnet, seed):
    analysis, model = random_analysis(seed, wordnet), untrained(wordnet)
    quick = disambiguate(analysis, wordnet, model)
    thorough = disambiguate(analysis, replace(wordnet, max_deficit=np.inf), model)
    assert (quick.scores != thorough.scores).any()
    assert np.mean(quick.best == thorough.best) > 0.98


def test_training_carries_a_context_word_from_one_synonym_to_another(wordnet):
    # WordNet knows nothing of "zorblat". Only the corpus ties it to the gondola sense of "car".
    def log_odds_of_cable_car(corpus):
        model = train_senses(analyze(corpus, wordnet.lexicon), wordnet, settings)
        choices = disambiguate(analyze(["zorblat car"], wordnet.lexicon), wordnet, model)
        names = [wordnet.senses.names[sense] for sense in choices.senses]
        return choices.scores[names.index("cable car, car")] - choices.scores[0]

    settings = SenseTraining(z_threshold=-9)
    together = log_odds_of_cable_car(["zorblat cable car", "quuxify motorcar"] * 5)
    apart = log_odds_of_cable_car(["quuxify cable car", "zorblat motorcar"] * 5)
    assert together > apart
