"""How far some texts have moved from those that a model was fitted on."""

from collections.abc import Sequence

import numpy as np

from senserank.semantics.arrays import pack, unpack
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text, analyze_parts, parts_of, word_rows

_MAX_CHARACTERS = 10_000  # of each part, as in a sample


def drift(texts: Sequence[Text], model: Model) -> float:
    """Return the share of the texts' terms that the model has never seen.

    The share that fresh texts from the model's own corpus would have is subtracted, so 0 means that
    the model still fits.
    """
    parts = [part[:_MAX_CHARACTERS] for part in parts_of(texts)]
    analysis = analyze_parts(parts, model.wordnet.lexicon, model.language)
    vocabulary = model.vocabulary
    # A term counts once for each text that has it.
    _, terms = unpack(np.unique(pack(word_rows(analysis), vocabulary.word_terms(analysis))))
    if not len(terms):
        return 0.0
    unseen = np.mean(terms >= vocabulary.first_unseen)
    # Good and Turing: a new text has as many unseen terms as the sample had terms that came once.
    idfs = model.idfs[: vocabulary.first_sense].astype(float)
    frequencies = np.rint((model.sample_size + 1) / np.exp(idfs) - 0.5)  # the inverse of bm25_idf
    expected = np.count_nonzero(frequencies == 1) / max(frequencies.sum(), 1)
    return max(float(unseen - expected), 0.0)
