"""Splits a score into its parts, and holds the wording that every output uses for them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from senserank.semantics.feature_names import Sense, sense_at, spellings_by_feature
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text, read
from senserank.semantics.ranking.expansions import Via
from senserank.semantics.ranking.passages import best_passage
from senserank.semantics.ranking.window import Window
from senserank.semantics.similarity.comparison import Scoring

# What each signal, and each term of an explanation, means to someone who hasn't read the papers.
MEANINGS = {
    # The signals of a search.
    "textsim": "the word-by-word score, which counts the same words, synonyms and related words",
    "share": "how much of the query has a match in the document",
    "opening": "how near the start of the document the query's words are",
    "pairs": "how often words that are adjacent in the query are close in the document",
    "context": "how often the query's words occur in the document or in similar hits",
    "topic": "how close query and document are in topic, as learnt from your documents",
    "senses": "how close query and document are in meaning, by the WordNet dictionary",
    "title": "how well the title has each of the query's words, or a word much like it",
    "gist": "how close the two are as a whole, by general knowledge of words; of a hit, its title",
    "focus": "how much of the title is about the query",
    "head": "whether the title names the thing asked for, rather than something to go with it",
    "encoder": "how close the two texts are in meaning, by the encoder",
    "passage": "what a long document gains for having the query's words together in one passage",
    "neighbours": "how well the hits that are most like this document score",
    "feedback": "how similar the document is to the best hits",
    "engine": "the engine's own score for the clauses of the query that have the user's words",
    "wording": "the share of its score that a hit loses for having a word only in another meaning",
    "exact": "whether the query is the document's title, or a phrase that few other hits have",
    # The signals of a comparison of two documents.
    "alignment": "how much of each text has a match in the other",
    "words": "how far the texts use the same words, with rare words counting more",
    "meaning": "how close the texts are in meaning, by the WordNet dictionary",
    "surroundings": "how far the texts use the same words once those of similar texts are added",
    "cosine": "the cosine of the two texts' vectors, from 0 (unrelated) to 1 (the same)",
    # The factors within a signal.
    "relevance": "how well two words match, from 0 (not at all) to 1 (fully)",
    "wf": "weighting factor: a boost to textsim that grows as more of the words match",
    "pwf": "position weighting factor: textsim's boost for words in the title (--pwf-fields)",
}

_UNKNOWN_WORD = "?"

_Reason = tuple[str, str]  # the `via` and `reason` of a `Match`


@dataclass(frozen=True)
class Match:
    """One word of the query, and the word of the document that matches it best."""

    query_word: str
    document_word: str | None
    via: str | None  # "word", "synonym", "sense" or "related"; None if nothing matches
    sense: Sense | None  # the one that both words have, if `via` is "sense"
    relevance: float
    score: float  # wf included
    reason: str  # `via` and `sense` in plain words


@dataclass(frozen=True)
class Signal:
    """One of the measurements that a score is the sum of. `MEANINGS` says what each one is."""

    name: str
    value: float  # in its own unit
    score: float  # what it adds to the hit's score


@dataclass(frozen=True)
class Explanation:
    """The parts of one score.

    The signals' scores add up to the hit's, and the matches' to that of the first signal.
    """

    signals: list[Signal]
    wf: float | None  # only TextSim has one
    matches: list[Match]
    passage: str | None = None  # the sentence of a long document that best matches the query
    lexicon: Sequence[str] = ()  # the entries of the index's lexicon that the query has, in words


def explain_search(
    window: Window, scoring: Scoring, rows: Sequence[int], texts: Sequence[Text]
) -> list[Explanation]:
    """Explain the scores of some candidates of a search, given their `texts`."""
    query = window.query
    lookalikes = query.expansions.features[query.expansions.via == Via.LOOKALIKE].tolist()
    similar = query.expansions.features[query.expansions.via == Via.SIMILAR].tolist()
    reasons = dict.fromkeys(similar, ("related", "a similar word"))
    reasons |= dict.fromkeys(lookalikes, ("related", "spelt much alike"))
    reasons |= {other.terms[0]: ("word", "another spelling") for other in query.respellings}
    text = query.text
    if query.wordings:
        text = Text("", ", ".join(query.words))
        or_lexicon = " or its lexicon" if query.lexicon_notes else ""
        for term in query.own_words[0].tolist():
            reasons[term] = "synonym", f"a synonym in your index{or_lexicon}"
    explained = explain(text, scoring, rows, texts, window.model, reasons)
    return [
        replace(
            explanation,
            passage=best_passage(query, document, window.model),
            lexicon=query.lexicon_notes,
        )
        for explanation, document in zip(explained, texts, strict=True)
    ]


def explain(
    query: Text,
    scoring: Scoring,
    rows: Sequence[int],
    texts: Sequence[Text],
    model: Model,
    reasons: Mapping[int, _Reason] | None = None,
) -> list[Explanation]:
    """Explain the scores in some `rows` of `scoring`.

    Profiles hold no words, so `texts` supplies the document of each of those rows. `reasons` has
    the terms that match a query's word in a special way.
    """
    comparison = scoring.by_word()
    reading = read([query, *texts], model.wordnet, model.sense_model, model.language)
    query_words, *words_by_document = spellings_by_feature(reading, model.vocabulary)
    explanations = []
    for row, document_words in zip(rows, words_by_document, strict=True):
        values, scores = scoring.values[row].tolist(), scoring.parts[row].tolist()
        signals = list(map(Signal, scoring.names, values, scores))
        scale = signals[0].score / signals[0].value if signals[0].value else 0
        by_word: dict[str, Match] = {}
        for column in np.argsort(-comparison.parts[row], kind="stable"):
            feature = int(comparison.features[column])
            word = query_words.get(feature, _UNKNOWN_WORD)
            score = float(scale * comparison.parts[row, column])
            if earlier := by_word.get(word):  # it counts both as a word and as a sense
                by_word[word] = replace(earlier, score=earlier.score + score)
                continue
            matched = int(comparison.matched[row, column])
            via, sense, reason = _kind_of_match(feature, matched, model, reasons or {})
            relevance = float(comparison.relevance[row, column])
            document_word = document_words.get(matched)
            by_word[word] = Match(word, document_word, via, sense, relevance, score, reason)
        matches = sorted(by_word.values(), key=lambda match: -match.score)
        wf = None if comparison.wf is None else float(comparison.wf[row])
        explanations.append(Explanation(signals, wf, matches))
    return explanations


def describe_match(match: Match) -> str:
    """Word a match as one line, such as "red -> red, relevance 1.00 (same word)"."""
    if match.via is None:
        return f"{match.query_word}: {match.reason}"
    words = f"{match.query_word} -> {match.document_word or _UNKNOWN_WORD}"
    return f"{words}, relevance {match.relevance:.2f} ({match.reason})"


def _kind_of_match(
    feature: int, matched: int, model: Model, reasons: Mapping[int, _Reason]
) -> tuple[str | None, Sense | None, str]:
    """Return `via`, `sense` and `reason` for a query's feature and the document's that matched."""
    vocabulary = model.vocabulary
    if matched < 0:
        return None, None, "no match"
    if vocabulary.first_sense <= matched < vocabulary.first_unseen:
        sense = sense_at(matched - vocabulary.first_sense, model.wordnet.senses)
        return "sense", sense, f"sense {sense.id}: {sense.definition}"
    if matched == feature:
        return "word", None, "same word"
    via, reason = reasons.get(matched, ("related", "related word"))
    return via, None, reason
