"""A comparison's numbers, in the words of the query and of the document."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from senserank.semantics.measures.comparison import Comparison
from senserank.semantics.model import Model
from senserank.semantics.naming import Sense, sense_at, spellings_by_feature
from senserank.semantics.profiles import Text, read
from senserank.semantics.queries import Query


@dataclass(frozen=True)
class Match:
    query_word: str
    document_word: str | None
    via: str | None  # "word", "sense" or "related"; None if the query word met nothing
    sense: Sense | None
    relevance: float
    score: float  # wf included


@dataclass(frozen=True)
class Explanation:
    """The scores of the matches add up to the hit's."""

    wf: float
    matches: list[Match]


def explain(
    query: Query, comparison: Comparison, rows: Sequence[int], texts: Sequence[Text], model: Model
) -> list[Explanation]:
    """Explain some rows of a comparison. Profiles hold no words, so `texts` supplies them."""
    reading = read([query.text, *texts], model.wordnet, model.sense_model)
    in_query, *in_documents = spellings_by_feature(reading, model.vocabulary)
    explanations = []
    for row, in_document in zip(rows, in_documents, strict=True):
        matches = []
        for column in np.argsort(-comparison.parts[row], kind="stable"):
            feature, met = int(comparison.features[column]), int(comparison.met[row, column])
            via, sense = _route(feature, met, model)
            relevance, score = comparison.relevance[row, column], comparison.parts[row, column]
            words = in_query[feature], in_document.get(met)
            matches.append(Match(*words, via, sense, float(relevance), float(score)))
        explanations.append(Explanation(float(comparison.wf[row]), matches))
    return explanations


def _route(feature: int, met: int, model: Model) -> tuple[str | None, Sense | None]:
    vocabulary = model.vocabulary
    if met < 0:
        return None, None
    if vocabulary.first_sense <= met < vocabulary.first_unseen:
        return "sense", sense_at(met - vocabulary.first_sense, model.wordnet.senses)
    return ("word" if met == feature else "related"), None
