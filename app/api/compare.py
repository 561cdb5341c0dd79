"""The Python equivalents of `compare` and `cluster`. They need no cluster."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from senserank.api.measure_choice import document_measure
from senserank.indexer.in_memory import fit_and_profile
from senserank.indexer.readers.corpus import Input, PathName
from senserank.indexer.texts import read_texts
from senserank.indexer.training import choose_fields
from senserank.mappings.fields import Fields
from senserank.rescorer.explain import Explanation, explain
from senserank.semantics.arrays import Floats
from senserank.semantics.clustering import ALGORITHM_NAMES, DEFAULT_ALGORITHM
from senserank.semantics.clustering.clusters import MAX_CLUSTERS, SAMPLE_BY_MEASURE, group
from senserank.semantics.errors import InputError, check_choice
from senserank.semantics.model import Model
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.profiles import Profiles, Text
from senserank.semantics.similarity import DEFAULT_MEASURE
from senserank.semantics.similarity.registry import ChosenMeasure

log = logging.getLogger(__name__)

MAX_COMPARED = 5000


@dataclass(frozen=True)
class Similarities:
    ids: list[str]
    matrix: Floats  # symmetric


@dataclass(frozen=True)
class Likeness:
    score: float
    explanation: Explanation  # from the first text's side
    matrix: Floats  # 2 × 2


@dataclass(frozen=True)
class DocumentCluster:
    number: int
    key_terms: list[str]
    ids: list[str]


@dataclass(frozen=True)
class Clustering:
    assignments: dict[str, int]  # in the order of the input
    clusters: list[DocumentCluster]  # the largest first


def compare(
    documents: Input,
    *,
    measure: str = DEFAULT_MEASURE,
    parameters: Parameters = DEFAULTS,
    background: Input | None = None,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
) -> Similarities:
    """All pairs of a JSON Lines path or an iterable of dicts. `background` adds to the model."""
    named = choose_fields(fields, pwf_fields)
    chosen = document_measure(measure, parameters, named)
    read = read_texts(documents, named, id_field, MAX_COMPARED)
    texts = list(read.values())
    model, profiles, reference = _profiled(texts, background, named, chosen)
    matrix = chosen.between(profiles, profiles, reference, model).matrix()
    return Similarities(list(read), np.maximum(matrix, matrix.T))  # rounding may tell them apart


def compare_texts(
    first: str,
    second: str,
    *,
    measure: str = DEFAULT_MEASURE,
    parameters: Parameters = DEFAULTS,
    background: Input | None = None,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
) -> Likeness:
    """Two texts, with an explanation. The fields are those of `background`."""
    named = choose_fields(fields, pwf_fields)
    chosen, texts = (
        document_measure(measure, parameters, named),
        [Text("", first), Text("", second)],
    )
    model, both, reference = _profiled(texts, background, named, chosen)
    if not both.lengths.all():
        which = "second" if both.lengths[0] else "first"
        raise InputError(f"the {which} text has no words other than stop words")
    left, right = (both.rows(np.array([row])) for row in (0, 1))
    scoring = chosen.between(left, right, reference, model).scoring()
    (explanation,) = explain(texts[0], scoring, [0], texts[1:], model)
    if not explanation.matches:
        log.warning("No word of the first text is among the selected features")
    matrix = chosen.between(both, both, reference, model).matrix()
    return Likeness(scoring.scores.item(), explanation, matrix)


def _profiled(
    texts: list[Text], background: Input | None, fields: Fields, measure: ChosenMeasure
) -> tuple[Model, Profiles, Profiles]:
    """The model, the texts' profiles, and those with some of the background's."""
    others = [] if background is None else list(read_texts(background, fields).values())
    model, everything = fit_and_profile([*texts, *others], measure.parameters)
    if not others:
        return model, everything, everything
    spread = np.random.default_rng(0).permutation(len(others))[:SAMPLE_BY_MEASURE] + len(texts)
    own = np.arange(len(texts))
    return model, everything.rows(own), everything.rows(np.concatenate([own, spread]))


def cluster(
    documents: Input,
    clusters: int,
    *,
    algorithm: str = DEFAULT_ALGORITHM,
    measure: str | None = None,
    parameters: Parameters = DEFAULTS,
    seed: int = 0,
    plot: PathName | None = None,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
) -> Clustering:
    """Group documents by their topic vectors, or by a `measure`."""
    if not 1 <= clusters <= MAX_CLUSTERS:
        raise InputError(f"--clusters is {clusters:,}; it must be from 1 to {MAX_CLUSTERS}")
    check_choice("algorithm", algorithm, ALGORITHM_NAMES)
    if not 0 <= seed < 1 << 32:
        raise InputError(f"--seed is {seed}; it must be from 0 to {(1 << 32) - 1}")
    if plot is not None:
        from senserank.evaluation import plots  # Matplotlib is slow to import

        plots.check_plot_path(Path(plot))
    parameters.check_for(measure)
    named = choose_fields(fields, pwf_fields)
    chosen = None if measure is None else document_measure(measure, parameters, named)
    texts = read_texts(documents, named, id_field)
    model, profiles = fit_and_profile(list(texts.values()), parameters)
    grouping = group(profiles, model, clusters, algorithm, chosen, seed)
    if wordless := np.count_nonzero(profiles.lengths == 0):
        log.warning(f"{wordless:,} documents have no words, and are put in cluster 0")
    if len(grouping.key_terms) < clusters:
        log.warning(f"The documents can be told into only {len(grouping.key_terms)} clusters")
    if plot is not None:
        plots.plot_clusters(grouping, plot)
    ids = np.array(list(texts), object)
    return Clustering(
        dict(zip(texts, grouping.labels.tolist(), strict=True)),
        [
            DocumentCluster(number, terms, ids[grouping.labels == number].tolist())
            for number, terms in enumerate(grouping.key_terms)
        ],
    )
