"""The clustering experiments of papers A and B, and B's choice of rank."""

from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np

from senserank.evaluation.papers.results import Table, f_measure
from senserank.indexer.in_memory import fit_and_profile
from senserank.indexer.texts import read_labelled
from senserank.mappings.fields import Fields
from senserank.semantics.arrays import Floats
from senserank.semantics.clustering.algorithms import ALGORITHMS
from senserank.semantics.clustering.clusters import group
from senserank.semantics.model import Model
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.profiles import Profiles
from senserank.semantics.similarity.registry import ChosenMeasure

SETS = ("R1", "R2", "R3", "N1", "N2", "N3")
FIELDS = Fields(("title", "text"), ("title",))
KEY_PERCENTAGES = (10, 20, 30, 40, 50, 70, 100)
SIGMAS = (0.5, 0.6, 0.7, 0.8, 0.9)
METHODS = ("tfidf", "wordsim", "paper-a", "paper-a-aligned", "paper-b", "paper-b-aligned", "blend")


@dataclass(frozen=True)
class LabelledSet:
    """A set of documents with known classes, profiled with a model that was fitted to it."""

    classes: list[str]
    model: Model
    profiles: Profiles  # with all their senses
    seeds: int

    @classmethod
    def read(cls, path: Path, seeds: int) -> "LabelledSet":
        """Read a file of labelled documents, fit a model to them, and profile them."""
        labelled = read_labelled(path, FIELDS, "label")
        fitted = fit_and_profile(list(labelled.texts), Parameters(key_share=1))
        return cls(list(labelled.labels), *fitted, seeds)

    def matrix(self, measure: str, parameters: Parameters = DEFAULTS) -> Floats:
        """Return the similarity of every pair of documents under a measure."""
        texts = self.profiles
        return ChosenMeasure(measure, parameters).between(texts, texts, texts, self.model).matrix()

    def mean_f(self, matrix: Floats, algorithm: str = "bisecting") -> float:
        """Cluster by a similarity matrix once for each seed, and return the mean F-measure."""
        count, cluster = len(set(self.classes)), ALGORITHMS[algorithm]
        rngs = map(np.random.default_rng, range(self.seeds))
        return fmean(f_measure(self.classes, cluster(matrix, count, rng)) for rng in rngs)

    def mean_f_by_topics(self, algorithm: str) -> float:
        """Cluster by topic vectors once for each seed, and return the mean F-measure."""
        count = len(set(self.classes))
        runs = (
            group(self.profiles, self.model, count, algorithm, None, s) for s in range(self.seeds)
        )
        return fmean(f_measure(self.classes, run.labels) for run in runs)


def key_senses(sets: dict[str, LabelledSet]) -> list[Table]:
    """Vary the share of key senses, with σ at 0, as paper A's Figure 2 does."""
    settings = [Parameters(sigma=0, key_share=percentage / 100) for percentage in KEY_PERCENTAGES]
    return [
        _sweep(sets, measure, "key senses, %", KEY_PERCENTAGES, settings)
        for measure in ("paper-a", "paper-a-aligned")
    ]


def sigma(sets: dict[str, LabelledSet]) -> list[Table]:
    """Vary the threshold σ, as paper A's Figure 3 and paper B's Figure 4 do."""
    settings = [replace(DEFAULTS, sigma=value) for value in SIGMAS]
    return [_sweep(sets, name, "σ", SIGMAS, settings) for name in METHODS if "paper" in name]


def _sweep(
    sets: dict[str, LabelledSet],
    measure: str,
    across: str,
    values: tuple[float, ...],
    settings: list[Parameters],
) -> Table:
    """Tabulate a measure's F on each set under each of the `settings`, which `values` label."""
    rows = {
        name: [s.mean_f(s.matrix(measure, each)) for each in settings] for name, s in sets.items()
    }
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    return Table(f"F of {measure} under bisecting k-means", values, rows, across)


def methods(sets: dict[str, LabelledSet]) -> list[Table]:
    """Compare the measures under each algorithm (paper A's Figures 4 and 5, and B's 5 and 6)."""
    rows: dict[str, dict[str, list[float]]] = {algorithm: {} for algorithm in ALGORITHMS}
    for labelled in sets.values():
        for method in METHODS:
            matrix = labelled.matrix(method)
            for algorithm, figures in rows.items():
                figures.setdefault(method, []).append(labelled.mean_f(matrix, algorithm))
        for algorithm, figures in rows.items():
            figures.setdefault("topic vectors", []).append(labelled.mean_f_by_topics(algorithm))
    return [
        Table(
            f"F under {name}", [*sets, "mean"], {k: [*fs, fmean(fs)] for k, fs in figures.items()}
        )
        for name, figures in rows.items()
    ]


def ranks(sets: dict[str, LabelledSet]) -> list[Table]:
    """Tabulate the singular values, and the error at each rank (paper B's Figures 2 and 3)."""
    spaces = {name: sets[name].model.space for name in ("R3", "N2")}
    count = min(len(space.singular_values) for space in spaces.values())
    values, errors = {}, {}
    for name, space in spaces.items():
        label = f"{name} (turning point {space.turning_point})"
        # Each document has length 1 before smoothing, which gives the matrix's squared norm.
        whole = (1 - DEFAULTS.smoothing) ** 2 * sets[name].profiles.vectors.any(axis=1).sum()
        values[label] = space.singular_values[:count].tolist()
        errors[label] = np.sqrt((whole - np.cumsum(np.square(values[label]))).clip(0)).tolist()
    columns = list(range(1, count + 1))
    return [
        Table("Singular values", columns, values, "rank"),
        Table("Error, ‖A − As‖", columns, errors, "rank"),
    ]
