"""`senserank.compare_texts`, the Python form of the command `compare TEXT TEXT`."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senserank.api.comparison_model import profile_for_comparison
from senserank.api.measure_choice import document_measure
from senserank.indexer.readers.corpus import Input
from senserank.indexer.training import choose_fields
from senserank.rescorer.explain import Explanation, explain
from senserank.semantics.arrays import Floats
from senserank.semantics.errors import InputError
from senserank.semantics.parameters import DEFAULTS, Parameters
from senserank.semantics.profiles import Text
from senserank.semantics.similarity import DEFAULT_MEASURE

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TextComparison:
    """How similar two texts are, and why."""

    score: float
    explanation: Explanation  # from the first text's side
    matrix: Floats  # 2 × 2


def compare_texts(
    first: str,
    second: str,
    *,
    measure: str = DEFAULT_MEASURE,
    parameters: Parameters = DEFAULTS,
    background: Input | None = None,
    encoder: str | None = None,
    fields: Sequence[str] | None = None,
    pwf_fields: Sequence[str] | None = None,
) -> TextComparison:
    """Measure how similar two texts are, and explain the score. It needs no cluster.

    :param first: One text.
    :param second: The other text.
    :param measure: The name of the measure that scores, such as "blend" or "paper-a".
    :param parameters: The settings of the papers' measures.
    :param background: More documents to fit the model on, which are not compared.
    :param encoder: An ONNX encoder to use too, as a folder or a name on Hugging Face.
    :param fields: The text fields of `background`. Default: title and text.
    :param pwf_fields: The text fields in which a word counts more. Default: title.
    :return: The score, and its explanation in the words of the first text.
    """
    text_fields = choose_fields(fields, pwf_fields)
    chosen_measure = document_measure(measure, parameters, text_fields)
    texts = [Text("", first), Text("", second)]
    model, both, reference = profile_for_comparison(
        texts, background, text_fields, chosen_measure, encoder
    )
    if not both.lengths.all():
        which = "second" if both.lengths[0] else "first"
        raise InputError(f"the {which} text has no words other than stop words")
    left, right = (both.rows(np.array([row])) for row in (0, 1))
    scoring = chosen_measure.between(left, right, reference, model).scoring()
    (explanation,) = explain(texts[0], scoring, [0], texts[1:], model)
    if not explanation.matches:
        log.warning("No word of the first text is among the selected features")
    matrix = chosen_measure.between(both, both, reference, model).matrix()
    return TextComparison(scoring.scores.item(), explanation, matrix)
