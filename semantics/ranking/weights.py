"""The signals' default weights."""

from collections.abc import Mapping

from senserank.semantics.model import Model

Weights = Mapping[str, float]

# Near those that `benchmarks/weights.py` fits; the optimum is flat. `head` is higher, so that a
# thing comes before its accessories.
DEFAULT_WEIGHTS: Weights = {
    "textsim": 0.12,
    "share": 0.12,
    "opening": 0.12,
    "pairs": 0.09,
    "context": 0.11,
    "topic": 0.12,
    "senses": 0.1,
    "title": 0.13,
    "gist": 0.13,
    "focus": 0.04,
    "head": 0.35,
    "encoder": 0.7,
    "engine": 0.45,
    "neighbours": 0.13,
    "feedback": 0.27,
    "passage": 0.7,
}
# An encoder does the work of the signals for meaning, so those for the words themselves weigh more.
WEIGHTS_WITH_ENCODER: Weights = {
    **DEFAULT_WEIGHTS,
    "textsim": 0.17,
    "share": 0.28,
    "opening": 0.17,
    "pairs": 0.06,
    "context": 0.19,
    "topic": 0.06,
    "encoder": 1.05,
    "engine": 0.7,
}
# Outside English there are no senses or word vectors, and the match of each word is the surest
# guide. These are set by eye from `benchmarks/languages.py`.
WEIGHTS_OUTSIDE_ENGLISH: Weights = {
    **DEFAULT_WEIGHTS,
    **dict.fromkeys(("senses", "title", "gist", "focus", "head"), 0.0),
    "textsim": 0.25,
    "share": 0.25,
    "opening": 0.1,
    "pairs": 0.06,
    "context": 0.1,
    "topic": 0.08,
    "engine": 0.5,
    "neighbours": 0.05,
    "feedback": 0.11,
}


def default_weights(model: Model) -> Weights:
    """Return the weights for an index that has not been tuned."""
    if not model.language.is_english:
        return WEIGHTS_OUTSIDE_ENGLISH
    return WEIGHTS_WITH_ENCODER if model.encoder.name else DEFAULT_WEIGHTS
