"""How far some texts have moved from those that a model was fitted on."""

from collections.abc import Sequence

import numpy as np

from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.model import FEATURE_BITS, Model
from senserank.semantics.profiles import Text

_MAX_CHARACTERS = 10_000  # of each part, as in a sample


def drift(texts: Sequence[Text], model: Model) -> float:
    """The share of their terms that the model lacks, beyond what more of the same would bring."""
    parts = [part[:_MAX_CHARACTERS] for text in texts for part in text]
    analysis, vocabulary = analyze(parts, model.wordnet.lexicon), model.vocabulary
    uses = np.unique(analysis.word_text >> 1 << FEATURE_BITS | vocabulary.word_terms(analysis))
    if not len(uses):
        return 0.0
    unseen = np.mean(uses & (1 << FEATURE_BITS) - 1 >= vocabulary.first_unseen)
    # Good and Turing: a new text has as many unseen terms as the sample had terms that came once.
    idfs = model.idfs[: vocabulary.first_sense].astype(float)
    frequencies = np.rint((model.sample_size + 1) / np.exp(idfs) - 0.5)
    expected = np.count_nonzero(frequencies == 1) / max(frequencies.sum(), 1)
    return max(float(unseen - expected), 0.0)
