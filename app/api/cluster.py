"""`senserank.cluster`, the Python form of the command `cluster`."""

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
from senserank.semantics.clustering import ALGORITHM_NAMES, DEFAULT_ALGORITHM
from senserank.semantics.clustering.clusters import MAX_CLUSTERS, group
from senserank.semantics.errors import InputError, check_choice
from senserank.semantics.parameters import DEFAULTS, Parameters

log = logging.getLogger(__name__)

MAX_SEED = 2**32 - 1


@dataclass(frozen=True)
class DocumentCluster:
    """One group of documents, with the terms that set it apart."""

    number: int
    key_terms: list[str]
    ids: list[str]


@dataclass(frozen=True)
class Clustering:
    """The result of `cluster`: each document's cluster by its id, and the clusters."""

    assignments: dict[str, int]  # in the order of the input
    clusters: list[DocumentCluster]  # the largest first


def cluster(
    documents: Input,
    clusters: int,
    *,
    algorithm: str = DEFAULT_ALGORITHM,
    measure: str | None = None,
    parameters: Parameters = DEFAULTS,
    seed: int = 0,
    plot: PathName | None = None,
    encoder: str | None = None,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
) -> Clustering:
    """Group documents by what they are about. It needs no search cluster.

    :param documents: A path, several paths, or an iterable of dicts.
    :param clusters: How many clusters to make.
    :param algorithm: The name of the clustering algorithm.
    :param measure: The name of a measure of similarity. Default: compare topic vectors.
    :param parameters: The settings of the papers' measures.
    :param seed: The seed of the algorithm's random choices.
    :param plot: A .png, .svg or .pdf file to draw the clusters in.
    :param encoder: An ONNX encoder to use too, as a folder or a name on Hugging Face.
    :param fields: The text fields. Default: title and text.
    :param pwf_fields: The text fields in which a word counts more. Default: title.
    :param id_field: The field that holds a document's id.
    :return: Each document's cluster, and each cluster's key terms.
    """
    if not 1 <= clusters <= MAX_CLUSTERS:
        raise InputError(f"--clusters is {clusters:,}; it must be from 1 to {MAX_CLUSTERS}")
    check_choice("algorithm", algorithm, ALGORITHM_NAMES)
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"--seed is {seed}; it must be from 0 to {MAX_SEED}")
    if plot is not None:
        from senserank.evaluation import plots  # Matplotlib is slow to import

        plots.check_plot_path(Path(plot))
    parameters.check_for(measure)
    text_fields = choose_fields(fields, pwf_fields)
    chosen_measure = None if measure is None else document_measure(measure, parameters, text_fields)
    texts = read_texts(documents, text_fields, id_field)
    model, profiles = fit_and_profile(list(texts.values()), parameters, encoder)
    grouping = group(profiles, model, clusters, algorithm, chosen_measure, seed)
    if wordless := np.count_nonzero(profiles.lengths == 0):
        log.warning(f"{wordless:,} documents have no words, and are put in cluster 0")
    if len(grouping.key_terms) < clusters:
        log.warning(f"The documents can be split into only {len(grouping.key_terms)} clusters")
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
