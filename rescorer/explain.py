"""A score's parts, in the words of the query and of the document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from senserank.semantics.feature_names import Sense, sense_at, spellings_by_feature
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text, read
from senserank.semantics.similarity.comparison import Scoring

MEANINGS = {
    "share": "how much of the query it meets",
    "opening": "the query's words near its start",
    "pairs": "the query's words side by side",
    "context": "the query's words in it or in similar candidates",
    "topic": "cosine in the corpus's SVD space",
    "senses": "cosine of the WordNet senses",
    "neighbours": "how well similar candidates score",
    "feedback": "similarity to the best candidates",
    "exact": "the query is its title, or a phrase that few others have",
    "words": "cosine of the weighted words",
    "meaning": "cosine of the WordNet senses",
    "surroundings": "cosine with the words of the nearest texts added",
}


@dataclass(frozen=True)
class Match:
    query_word: str
    document_word: str | None
    via: str | None  # "word", "sense" or "related"; None if the query word met nothing
    sense: Sense | None
    relevance: float
    score: float  # wf included


@dataclass(frozen=True)
class Signal:
    name: str
    value: float  # in its own unit
    score: float


@dataclass(frozen=True)
class Explanation:
    """The signals' scores add up to the hit's, and the matches' to that of the first signal."""

    signals: list[Signal]
    wf: float | None  # only TextSim has one
    matches: list[Match]


def explain(
    query: Text, scoring: Scoring, rows: Sequence[int], texts: Sequence[Text], model: Model
) -> list[Explanation]:
    """Explain some rows of a window. Profiles hold no words, so `texts` supplies them."""
    comparison = scoring.by_word()
    reading = read([query, *texts], model.wordnet, model.sense_model)
    in_query, *in_documents = spellings_by_feature(reading, model.vocabulary)
    explanations = []
    for row, in_document in zip(rows, in_documents, strict=True):
        numbers = scoring.values[row].tolist(), scoring.parts[row].tolist()
        signals = list(map(Signal, scoring.names, *numbers))
        scale = signals[0].score / signals[0].value if signals[0].value else 0
        by_word: dict[str, Match] = {}
        for column in np.argsort(-comparison.parts[row], kind="stable"):
            feature, matched = (
                int(comparison.features[column]),
                int(comparison.matched[row, column]),
            )
            word, part = in_query.get(feature, "?"), float(scale * comparison.parts[row, column])
            if earlier := by_word.get(word):  # it counts both as a word and as a sense
                by_word[word] = replace(earlier, score=earlier.score + part)
            else:
                route, relevance = (
                    _route(feature, matched, model),
                    comparison.relevance[row, column],
                )
                by_word[word] = Match(
                    word, in_document.get(matched), *route, float(relevance), part
                )
        matches = sorted(by_word.values(), key=lambda match: -match.score)
        wf = None if comparison.wf is None else float(comparison.wf[row])
        explanations.append(Explanation(signals, wf, matches))
    return explanations


def _route(feature: int, matched: int, model: Model) -> tuple[str | None, Sense | None]:
    vocabulary = model.vocabulary
    if matched < 0:
        return None, None
    if vocabulary.first_sense <= matched < vocabulary.first_unseen:
        return "sense", sense_at(matched - vocabulary.first_sense, model.wordnet.senses)
    return ("word" if matched == feature else "related"), None
