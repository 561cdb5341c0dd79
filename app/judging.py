"""The Python equivalents of the commands that read relevance judgments."""

from collections.abc import Sequence
from pathlib import Path

from opensearchpy import OpenSearch

from senserank.connecting import connect
from senserank.evaluation import retrieval, tuning
from senserank.evaluation.collection import read_collection
from senserank.evaluation.workspace import indexed
from senserank.indexer.corpus import PathName
from senserank.indexer.job import IndexOptions
from senserank.semantics.measures import DEFAULT_MEASURE
from senserank.semantics.ranking.scoring import check_measure


def evaluate_retrieval(
    folder: PathName,
    index: str | None = None,
    *,
    split: str | None = None,
    measure: str = DEFAULT_MEASURE,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
    plot: PathName | None = None,
    progress: bool = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> retrieval.Evaluation:
    """senserank against BM25 on a collection in BEIR's layout.

    An `index` that exists is only read. Otherwise the corpus is indexed: into `index`, or with
    none into one that is deleted afterwards.
    """
    from senserank.evaluation import plots  # Matplotlib is slow to import

    check_measure(measure)
    if plot is not None:
        plots.check_plot_path(Path(plot))
    options = IndexOptions(fields, pwf_fields, id_field, progress)
    collection = read_collection(Path(folder), split, ["test", "dev"])
    cluster = connect(client, url, may_install=True)
    with indexed(cluster, collection, index, options) as name:
        evaluation = retrieval.evaluate(cluster, name, collection, measure)
    if plot is not None:
        plots.plot(evaluation, plot)
    return evaluation


def tune(
    folder: PathName,
    index: str | None = None,
    *,
    split: str | None = None,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
    progress: bool = False,
    client: OpenSearch | None = None,
    url: str | None = None,
) -> tuning.Tuning:
    """Fit the blend's weights to a collection; store them for `index` if they beat the defaults.

    The index is chosen as by `evaluate_retrieval`. With none, nothing is stored.
    """
    options = IndexOptions(fields, pwf_fields, id_field, progress)
    collection = read_collection(Path(folder), split, ["train", "dev", "test"])
    cluster = connect(client, url)
    with indexed(cluster, collection, index, options) as name:
        return tuning.tune(cluster, name, collection, store=index is not None)


def reset_weights(index: str, *, client: OpenSearch | None = None, url: str | None = None) -> None:
    """Put an index back on the default weights."""
    tuning.store_weights(connect(client, url), index, {})
