"""`senserank.compare`, the Python form of the command `compare FILE`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senserank.api.comparison_model import profile_for_comparison
from senserank.api.measure_choice import document_measure
from senserank.indexer.readers.corpus import Input
from senserank.indexer.texts import read_texts
from senserank.indexer.training import choose_fields
from senserank.semantics.arrays import Floats
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.similarity import DEFAULT_MEASURE

MAX_COMPARED = 5000


@dataclass(frozen=True)
class Similarities:
    """The similarity of each pair of documents. Rows and columns are in the order of `ids`."""

    ids: list[str]
    matrix: Floats  # symmetric


def compare(
    documents: Input,
    *,
    measure: str = DEFAULT_MEASURE,
    parameters: Parameters = DEFAULTS,
    background: Input | None = None,
    encoder: str | None = None,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
    id_field: str = "_id",
) -> Similarities:
    """Measure how similar each pair of documents is. It needs no cluster.

    :param documents: A path, several paths, or an iterable of dicts.
    :param measure: The name of the measure that scores, such as "blend" or "paper-a".
    :param parameters: The settings of the papers' measures.
    :param background: More documents to fit the model on, which are not compared.
    :param encoder: An ONNX encoder to use too, as a folder or a name on Hugging Face.
    :param fields: The text fields. Default: title and text.
    :param pwf_fields: The text fields in which a word counts more. Default: title.
    :param id_field: The field that holds a document's id.
    :return: The documents' ids, and the matrix of their similarities.
    """
    text_fields = choose_fields(fields, pwf_fields)
    chosen_measure = document_measure(measure, parameters, text_fields)
    read = read_texts(documents, text_fields, id_field, MAX_COMPARED)
    texts = list(read.values())
    model, profiles, reference = profile_for_comparison(
        texts, background, text_fields, chosen_measure, encoder
    )
    matrix = chosen_measure.between(profiles, profiles, reference, model).matrix()
    symmetric = np.maximum(matrix, matrix.T)  # rounding may make the two halves differ
    return Similarities(list(read), symmetric)
