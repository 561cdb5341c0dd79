"""Paper C's experiment: a third of each class selects the features, and the rest are clustered."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import KernelCenterer

from senserank.evaluation.papers.clustering import FIELDS
from senserank.evaluation.papers.results import Table, by_class
from senserank.indexer.in_memory import fit_and_profile
from senserank.indexer.texts import read_labelled
from senserank.semantics.arrays import Floats
from senserank.semantics.clustering.algorithms import kmeans
from senserank.semantics.parameters import Parameters
from senserank.semantics.similarity.feature_selection import Training
from senserank.semantics.similarity.registry import ChosenMeasure

FEATURE_COUNTS = (1000, 2000, 5000, 10_000, 20_000)
_MEASURES = ("vsm", "gvsm", "paper-c")
_TRAINING_SHARE = 1 / 3
_SCORES = ("precision", "recall", "F")  # as `by_class` returns them
_CENTRED = "paper-c, all words, centred"
_NEARLY_ORTHOGONAL = 0.001  # an α with which no sememe is like another


def _variants(path: Path, hownet: Path) -> dict[str, tuple[str, Parameters]]:
    """Return the measure and parameters of each variant that is compared, by its label."""
    return {
        "vsm, all words": ("vsm", Parameters()),
        "gvsm, all words": ("gvsm", Parameters()),
        "paper-c, all words": ("paper-c", Parameters(hownet=hownet)),
        _CENTRED: ("paper-c", Parameters(hownet=hownet)),
        "paper-c, all words, α ≈ 0": (
            "paper-c",
            Parameters(hownet=hownet, alpha=_NEARLY_ORTHOGONAL),
        ),
    } | {
        f"{name}, {count} features": (
            name,
            Parameters(hownet=hownet if name == "paper-c" else None, training=path, features=count),
        )
        for name in _MEASURES
        for count in FEATURE_COUNTS
    }


def by_classes(path: Path, hownet: Path, seeds: int) -> list[Table]:
    """Cluster the labelled texts under each variant, and tabulate how well each class is found."""
    labelled, variants = read_labelled(path, FIELDS, "label"), _variants(path, hownet)
    scores, similarities = defaultdict(list), defaultdict(list)
    for seed in range(seeds):
        training_texts, texts, training_labels, classes = train_test_split(
            labelled.texts,
            labelled.labels,
            train_size=_TRAINING_SHARE,
            stratify=labelled.labels,
            random_state=seed,
        )
        model, profiles = fit_and_profile(texts)
        for label, (name, parameters) in variants.items():
            training = Training(training_texts, training_labels) if parameters.training else None
            measure = ChosenMeasure(name, parameters, training)
            matrix = measure.between(profiles, profiles, profiles, model).matrix()
            if label == _CENTRED:
                matrix = _centred(matrix)
            clusters = kmeans(matrix, len(set(classes)), np.random.default_rng(seed))
            scores[label].append(by_class(classes, clusters))
            similarities[label].append(matrix.mean())

    means = {label: np.mean(runs, axis=0) for label, runs in scores.items()}
    chosen = [f"{name}, {Parameters().features} features" for name in _MEASURES]
    shown = [*chosen, *(label for label in variants if "all words" in label)]
    columns = [*sorted(set(labelled.labels)), "mean"]
    mean_f = {label: rows[_SCORES.index("F")].mean() for label, rows in means.items()}
    sweep = {
        name: [mean_f[f"{name}, {count} features"] for count in FEATURE_COUNTS]
        for name in _MEASURES
    }
    return [
        *(
            Table(
                f"Paper C: {what}",
                columns,
                {k: [*means[k][at], means[k][at].mean()] for k in shown},
                "class",
            )
            for at, what in enumerate(_SCORES)
        ),
        Table("Paper C: mean F", FEATURE_COUNTS, sweep, "features"),
        Table(
            "Paper C: similarity of two texts",
            ["mean"],
            {k: [np.mean(similarities[k])] for k in shown},
        ),
    ]


def _centred(cosines: Floats) -> Floats:
    """Return the cosines that the texts would have with the mean text subtracted from each."""
    products = KernelCenterer().fit_transform(cosines)
    lengths = np.sqrt(products.diagonal().clip(1e-9))
    return products / np.outer(lengths, lengths)
