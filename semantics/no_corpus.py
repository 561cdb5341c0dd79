"""The model for texts that belong to no index."""

from dataclasses import replace
from functools import cache

from senserank.semantics.model import Model
from senserank.semantics.profiles import Sample, Text
from senserank.semantics.wordnet_compiler.loader import load_wordnet

_USUAL_LENGTH = 50.0  # in words


@cache
def model_without_corpus() -> Model:
    """Return a model that knows only WordNet and the pretrained word vectors."""
    from senserank.semantics.training import fit  # slow to import

    return replace(fit(Sample([Text("", "")]), load_wordnet()), mean_length=_USUAL_LENGTH)
