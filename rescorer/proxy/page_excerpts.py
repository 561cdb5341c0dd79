"""The title and passage that the page shows of a hit, with the matching words marked."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from senserank.rescorer.explain import Explanation
from senserank.semantics.analysis.analyzer import Analysis, analyze
from senserank.semantics.analysis.chinese import has_han
from senserank.semantics.arrays import Keys
from senserank.semantics.model import Model
from senserank.semantics.profiles import Text
from senserank.semantics.ranking.passages import MAX_SHOWN_CHARACTERS, sentences_of

Marked = list[str]  # the pieces of a text, of which every second one is a matching word


class Excerpt(NamedTuple):
    """What is shown of a document."""

    title: Marked
    passage: Marked


def excerpt(text: Text, query: str, explanation: Explanation | None, model: Model) -> Excerpt:
    """Mark the query's words, and any others that the explanation says they match."""
    matches = explanation.matches if explanation else []
    words = _analyze([query, *(match.document_word or "" for match in matches)], model)
    terms = words.term_keys[words.word_spelling]
    if explanation and explanation.passage:
        passage = f"… {explanation.passage} …"
    else:
        passage = _passage(sentences_of(text.body), terms, model)
    title = text.prominent[:MAX_SHOWN_CHARACTERS]
    return Excerpt(_marked(title, terms, model), _marked(passage, terms, model))


def _passage(sentences: list[str], terms: Keys, model: Model) -> str:
    """Return a short body whole, and of another what starts at the sentence with most terms."""
    start = 0
    if sum(map(len, sentences)) > MAX_SHOWN_CHARACTERS:
        analysis = _analyze(sentences, model)
        word_terms = analysis.term_keys[analysis.word_spelling]
        counts = np.zeros(len(sentences), int)
        for term in np.intersect1d(terms, word_terms):
            counts[np.unique(analysis.word_text[word_terms == term])] += 1
        start = int(counts.argmax())
    lengths = np.cumsum([len(sentence) for sentence in sentences[start:]])
    end = start + int((lengths <= MAX_SHOWN_CHARACTERS).sum())
    shown = " ".join(sentences[start:end])
    return f"{'… ' if start else ''}{shown}{' …' if end < len(sentences) else ''}"


def _marked(text: str, terms: Keys, model: Model) -> Marked:
    """Cut a text before and after each word that has one of the terms."""
    analysis = _analyze([text], model)
    tokens = analysis.tokens
    is_match = np.isin(analysis.term_keys[tokens.spelling], terms) & ~tokens.is_stop
    pieces: Marked = []
    cut = read = 0
    for number, matches in zip(tokens.spelling.tolist(), is_match.tolist(), strict=True):
        word = tokens.spellings[number]
        overlap = len(word) if has_han(word) else 0  # a Chinese word follows its own parts
        if (start := text.find(word, max(read - overlap, 0))) < 0:  # the tokenizer has respelt it
            continue
        read = start + len(word)
        if matches and start >= cut:
            pieces += [text[cut:start], word]
            cut = read
    return [*pieces, text[cut:]]


def _analyze(texts: Sequence[str], model: Model) -> Analysis:
    return analyze(texts, model.wordnet.lexicon, model.language)
