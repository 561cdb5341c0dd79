"""Paper A's Table 2: Naive Bayes by EM alone, with none of WordNet's counts or definitions."""

import math
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.etree.ElementTree import ParseError

import numpy as np

from senserank.evaluation.papers.results import Table
from senserank.semantics.analysis.analyzer import Analysis
from senserank.semantics.arrays import rows_of
from senserank.semantics.errors import InputError
from senserank.semantics.wordnet.database import WordNet
from senserank.semantics.wordnet_compiler.loader import load_entries, load_wordnet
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
_MIN_FILES = 6  # fewer can't be split four ways
_NOISE_DIVISOR = 1000  # makes random priors so small that they only break ties

_SELECTING = SenseTraining(
    z_threshold=1, min_joint_count=2, smoothing=10, context_weight=1, prior_weight=1, max_rounds=10
)
_APPROACHES = {  # its settings, and whether it starts at random
    "EM": (replace(_SELECTING, z_threshold=-math.inf, min_joint_count=1), True),
    "+ feature selection": (_SELECTING, True),
    "+ pooled initial counts": (_SELECTING, False),
}


class _Figures(NamedTuple):
    accuracy: float
    ambiguous_accuracy: float
    features: float


_TITLES = ("accuracy on all words", "accuracy on words of several senses", "features for each word")


def table_2(archive: Path, seeds: int) -> list[Table]:
    """Train each approach on growing parts of SemCor, and tabulate its accuracy on the rest."""
    documents = _read_archive(archive)
    if len(documents) < _MIN_FILES:
        raise InputError(f"{archive} lacks SemCor's brown1 and brown2 tag files")
    wordnet = load_wordnet()
    lemmas = by_lemma(wordnet, load_entries())
    sizes = [round(share * len(documents)) for share in TRAINING_SHARES]
    results = defaultdict(list)
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        shuffled = [documents[row] for row in rng.permutation(len(documents))]
        test, words = _with_lemmas(shuffled[sizes[-1] :], wordnet, lemmas)
        for size in sizes:
            training, _ = _with_lemmas(shuffled[:size], wordnet, lemmas)
            for name, figures in _trials(training, test, words, lemmas, rng):
                results[name].append(figures)
    means = {
        name: np.reshape(rows, (seeds, len(sizes), -1)).mean(0) for name, rows in results.items()
    }
    return [
        Table(
            f"Paper A, Table 2: {title}",
            list(map(str, sizes)),
            {name: rows[:, at].tolist() for name, rows in means.items() if rows[:, at].any()},
            "training files",
        )
        for at, title in enumerate(_TITLES)
    ]


def _read_archive(archive: Path) -> list[TaggedDocument]:
    """Read SemCor's fully tagged files, in the archive's order. `brownv` tags only verbs."""
    try:
        with tarfile.open(archive) as files, TemporaryDirectory() as folder:
            for number, member in enumerate(files):
                is_wanted = "/br-" in member.name and "brownv" not in member.name
                if is_wanted and (stream := files.extractfile(member)):
                    Path(folder, f"br-{number:09}.xml").write_bytes(stream.read())
            return read_semcor(Path(folder))
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"cannot read {archive} as a tar archive") from error
    except (ParseError, ValueError) as error:
        raise InputError(f"{archive} has a tag file that is not plain XML: {error}") from error


def _with_lemmas(
    documents: list[TaggedDocument], wordnet: WordNet, lemmas: WordNet
) -> tuple[Analysis, list[Word]]:
    """Analyze the documents with their given lemmas, and return each mention's tagged word too."""
    text = read_tagged(documents, wordnet.lexicon)
    analysis, known = with_given_lemmas(text, lemmas)
    return analysis, [text.targets[row] for row in known]


def _trials(
    training: Analysis,
    test: Analysis,
    words: list[Word],
    lemmas: WordNet,
    rng: np.random.Generator,
) -> Iterator[tuple[str, _Figures]]:
    """Train and test each approach once, and then test the two baselines."""
    # WordNet's order of senses comes from SemCor, so ties must not fall to the first.
    noise = rng.random(len(lemmas.lexicon.candidate_senses), np.float32) / _NOISE_DIVISOR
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
        is_right = np.array([lexicon.entry_keys[e] in words[row].keys for e, row in pairs])
        share_right = np.add.reduceat(is_right, choices.offsets[:-1], dtype=float) / counts
        scored, ambiguous = share_right > 0, (share_right > 0) & (counts > 1)
        right = is_right[choices.best]
        feature_count = features.counts.sum(axis=1).mean()
        yield name, _Figures(right[scored].mean(), right[ambiguous].mean(), feature_count)
    baselines = {"random sense": share_right, "first sense": is_right[choices.offsets[:-1]]}
    for name, right in baselines.items():
        yield name, _Figures(right[scored].mean(), right[ambiguous].mean(), features=0)
