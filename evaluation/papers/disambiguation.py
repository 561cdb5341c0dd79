"""Paper A's Table 2: Naive Bayes by EM alone, with none of WordNet's counts or definitions."""

import math
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from senserank.evaluation.papers.results import Table
from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.arrays import rows_of
from senserank.semantics.errors import InputError
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet.source_files import read_entries
from senserank.semantics.wordnet_compiler.loader import load_wordnet, source_folder
from senserank.semantics.wordnet_compiler.semcor import read_semcor
from senserank.semantics.wsd.disambiguation import naive_bayes
from senserank.semantics.wsd.given_lemmas import by_lemma, with_given_lemmas
from senserank.semantics.wsd.tagged_text import TaggedDocument, Word, read_tagged
from senserank.semantics.wsd.training import (
    SenseTraining,
    context_features,
    initial_shares,
    one_sense_each,
    run_em,
)

TRAINING_SHARES = (50 / 186, 100 / 186, 150 / 186)  # of the files; the rest are the test

_SELECTING = SenseTraining(
    z_threshold=1, min_joint_count=2, smoothing=10, context_weight=1, prior_weight=1, max_rounds=10
)
_APPROACHES = {  # its settings, and whether it starts at random
    "EM": (replace(_SELECTING, z_threshold=-math.inf, min_joint_count=1), True),
    "+ feature selection": (_SELECTING, True),
    "+ pooled initial counts": (_SELECTING, False),
}


def table_2(archive: Path, seeds: int) -> list[Table]:
    documents = read_semcor(_tag_files(archive))
    if len(documents) < 6:
        raise InputError(f"{archive} lacks SemCor's brown1 and brown2 tag files")
    wordnet = load_wordnet()
    lemmas = by_lemma(wordnet, read_entries(source_folder()))
    sizes = [round(share * len(documents)) for share in TRAINING_SHARES]
    results = defaultdict(list)
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        shuffled = [documents[row] for row in rng.permutation(len(documents))]
        test, words = _with_lemmas(shuffled[sizes[-1] :], wordnet, lemmas)
        for size in sizes:
            training, _ = _with_lemmas(shuffled[:size], wordnet, lemmas)
            for name, *figures in _trials(training, test, words, lemmas, rng):
                results[name].append(figures)
    means = {
        name: np.reshape(rows, (seeds, len(sizes), 3)).mean(0) for name, rows in results.items()
    }
    titles = (
        "accuracy on all words",
        "accuracy on words of several senses",
        "features for each word",
    )
    return [
        Table(
            f"Paper A, Table 2: {title}",
            list(map(str, sizes)),
            {name: rows[:, at].tolist() for name, rows in means.items() if rows[:, at].any()},
            "training files",
        )
        for at, title in enumerate(titles)
    ]


def _tag_files(archive: Path) -> list[bytes]:
    try:
        with tarfile.open(archive) as files:
            return [
                stream.read()
                for member in files
                if "/br-" in member.name and "brownv" not in member.name
                if (stream := files.extractfile(member))
            ]
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"cannot read {archive} as a tar archive") from error


def _with_lemmas(
    documents: list[TaggedDocument], wordnet: WordNet, lemmas: WordNet
) -> tuple[Analysis, list[Word]]:
    text = read_tagged(documents, wordnet.lexicon)
    analysis, known = with_given_lemmas(text, lemmas)
    return analysis, [text.targets[row] for row in known]


def _trials(
    training: Analysis,
    test: Analysis,
    words: list[Word],
    lemmas: WordNet,
    rng: np.random.Generator,
) -> Iterator[tuple[str, float, float, float]]:
    # WordNet's order of senses comes from SemCor, so ties must not fall to the first.
    noise = rng.random(len(lemmas.lexicon.candidate_senses), np.float32) / 1000
    lexicon = replace(lemmas.lexicon, candidate_priors=noise)
    for name, (settings, starts_at_random) in _APPROACHES.items():
        shares = initial_shares(training, lemmas)
        if starts_at_random:
            picks = shares.indptr[:-1] + rng.integers(np.diff(shares.indptr))
            shares = one_sense_each(shares.indices[picks], len(lemmas.senses))
        features = context_features(training, settings)
        model = run_em(features, shares, lambda m: naive_bayes(training, lexicon, m), settings)
        choices = naive_bayes(test, lexicon, model)
        entries, counts = lexicon.candidate_entries[choices.candidates], np.diff(choices.offsets)
        pairs = zip(entries.tolist(), rows_of(choices.offsets).tolist(), strict=True)
        is_right: NDArray[Any] = np.array(
            [lexicon.entry_keys[e] in words[row].keys for e, row in pairs]
        )
        share_right = np.add.reduceat(is_right, choices.offsets[:-1], dtype=float) / counts
        scored, ambiguous = share_right > 0, (share_right > 0) & (counts > 1)
        right = is_right[choices.best]
        yield (
            name,
            right[scored].mean(),
            right[ambiguous].mean(),
            features.counts.sum(axis=1).mean(),
        )
    for name, right in (
        ("random sense", share_right),
        ("first sense", is_right[choices.offsets[:-1]]),
    ):
        yield name, right[scored].mean(), right[ambiguous].mean(), 0
