"""Turns a measure's name and parameters into the object that scores with it."""

from typing import TYPE_CHECKING

from senserank.indexer.texts import read_labelled
from senserank.mappings.fields import Fields
from senserank.semantics.errors import InputError, check_choice
from senserank.semantics.model import Model
from senserank.semantics.parameters import KEY_SHARE, SMOOTHING, Parameters
from senserank.semantics.ranking.rankers import QUERY_RANKERS, Ranker
from senserank.semantics.ranking.weights import Weights
from senserank.semantics.ranking.window import Window
from senserank.semantics.similarity import MEASURE_NAMES
from senserank.semantics.similarity.comparison import Scoring

if TYPE_CHECKING:
    from senserank.semantics.similarity.registry import ChosenMeasure


def check_measure(name: str, parameters: Parameters) -> None:
    """Raise InputError for an unknown measure, or for a parameter that the measure doesn't use."""
    check_choice("measure", name, MEASURE_NAMES)
    parameters.check_for(name)


def document_measure(name: str, parameters: Parameters, fields: Fields) -> "ChosenMeasure":
    """Build a measure between two documents, reading its training documents if it has any."""
    from senserank.semantics.similarity.registry import ChosenMeasure  # slow to import

    path = parameters.training
    training = None if path is None else read_labelled(path, fields, parameters.label_field)
    return ChosenMeasure(name, parameters, training)


def query_ranker(name: str, parameters: Parameters, fields: Fields, model: Model) -> Ranker:
    """Build the ranker that scores documents against a query."""
    return QUERY_RANKERS.get(name) or document_ranker(name, parameters, fields, model)


def document_ranker(name: str, parameters: Parameters, fields: Fields, model: Model) -> Ranker:
    """Build a ranker from a measure between two documents, with the query as one of them.

    Raises InputError for a parameter that asks for more than the index's model has kept.
    """
    stored_rank = model.space.word_vectors.shape[1]
    if parameters.smoothing != SMOOTHING:
        raise InputError(
            "an index's model is fitted already; --smoothing is for compare and cluster"
        )
    if parameters.key_share > KEY_SHARE:
        raise InputError(f"an index keeps a --key-share of up to {KEY_SHARE}")
    if (parameters.rank or 0) > stored_rank:
        raise InputError(f"this index keeps a --rank of up to {stored_rank}")
    measure = document_measure(name, parameters, fields)

    def score(window: Window, _tuned: Weights) -> Scoring:
        documents = window.documents
        return measure.between(window.query.profile, documents, documents, window.model).scoring()

    return Ranker(score, None if measure.sememes is None else measure.sememes.synonyms)
