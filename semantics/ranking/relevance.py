"""How well a text answers a query, from 0 to 1, whatever other texts are rated with it."""

import re
from collections.abc import Sequence

import numpy as np

from senserank.semantics.arrays import EPSILON, Floats, SparseRows, offsets_of_rows, unit_rows
from senserank.semantics.encoder import has_runtime
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text, profile_reading, read, word_rows
from senserank.semantics.ranking.expansions import MAX_SIMILAR_WORDS
from senserank.semantics.ranking.like_words import SIMILAR_RELEVANCE
from senserank.semantics.ranking.queries import Query
from senserank.semantics.ranking.query_side import K1
from senserank.semantics.ranking.window import Window
from senserank.semantics.ranking.wording import wording_loss
from senserank.semantics.word_vectors import MIN_COSINE

WEIGHTS = {"share": 0.4, "textsim": 0.25, "gist": 0.35}
ENCODER_WEIGHT = 0.6  # of the whole, where the model has an encoder
_WORD = re.compile(r"\w+")
_MAX_TEXTSIM = 1.5 * (K1 + 1)  # for a word of weight 1: the highest wf times the highest tf


def relevance(query: Query, texts: Sequence[Text], model: Model) -> Floats:
    """Rate each text by its share of the query, by TextSim and by the gist of its words."""
    if not len(query.terms):  # only stop words, so it may be a quotation
        return _have_phrase(query.text.body, texts)
    reading = read(texts, model.wordnet, model.sense_model, model.language)
    documents = profile_reading(reading, [""] * len(texts), model)
    window = Window(query, documents, model)
    comparison = window.comparison
    shares = query.weights.astype(float) / max(query.weights.sum(), EPSILON)

    # The texts are at hand, so their words get vectors even if the model has never seen them.
    spelling, rows = reading.analysis.word_spelling, word_rows(reading.analysis)
    vectors = model.word_vectors.of(reading.analysis.tokens.spellings)
    matched, directions = comparison.relevance.copy(), vectors.directions().astype(float)
    terms = model.vocabulary.word_terms(reading.analysis)
    for column in np.argsort(-shares, kind="stable")[:MAX_SIMILAR_WORDS]:
        cosines = (directions @ query.word_directions[column]).clip(max=1)[spelling]
        barred = query.barred.terms[query.barred.rows == column]
        is_near = (cosines > MIN_COSINE) & ~np.isin(terms, barred)
        np.maximum.at(matched[:, column], rows[is_near], SIMILAR_RELEVANCE * cosines[is_near])
    weights = SparseRows(offsets_of_rows(rows, len(texts)), spelling, vectors.lengths[spelling])
    by_words = (matched**2 @ shares) ** 2
    scores = WEIGHTS["share"] * by_words
    scores += (
        WEIGHTS["textsim"] * comparison.scores / max(query.weights.sum(), EPSILON) / _MAX_TEXTSIM
    )
    gists = (vectors.sums(weights).astype(float) @ query.gist).clip(0, 1)
    scores += WEIGHTS["gist"] * (gists if query.gist.any() else by_words)
    if model.encoder.name and has_runtime():
        encoded = unit_rows(model.encoder.encode([" ".join(text) for text in texts]).astype(float))
        scores += ENCODER_WEIGHT * ((encoded @ query.encoded_by(model.encoder)).clip(0, 1) - scores)
    loss = wording_loss(
        query, window.words, window.occurrences, comparison.relevance, each_alone=True
    )
    return scores.clip(0, 1) * (1 - loss)


def _have_phrase(phrase: str, texts: Sequence[Text]) -> Floats:
    """Return 1 for each text that has these words in a row, and else 0."""

    def words(text: str) -> str:
        return f" {' '.join(_WORD.findall(text.casefold()))} "

    return np.array([words(phrase) in words(" ".join(text)) for text in texts], float)
