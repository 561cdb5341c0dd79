"""Features and mentions put back into words, for people to read."""

from dataclasses import dataclass

import numpy as np

from senserank.semantics.model import FEATURE_BITS, Vocabulary
from senserank.semantics.profiles import Reading, Text, read
from senserank.semantics.wordnet.database import Senses, WordNet
from senserank.semantics.wsd.disambiguation import SenseModel


@dataclass(frozen=True)
class Sense:
    id: str
    synonyms: str
    definition: str


@dataclass(frozen=True)
class WordSense:
    """A word or multi-word entry. One that WordNet lacks has no lemma and no sense."""

    word: str
    lemma: str | None
    sense: Sense | None


def sense_at(row: int, senses: Senses) -> Sense:
    return Sense(senses.ids[row].decode(), senses.names[row], senses.definitions[row])


def word_senses(text: str, wordnet: WordNet, sense_model: SenseModel) -> list[WordSense]:
    reading = read([Text("", text)], wordnet, sense_model)
    analysis, choices = reading.analysis, reading.choices
    result = []
    for word, mention in enumerate(analysis.word_mention.tolist()):
        if mention < 0:
            result.append(WordSense(analysis.word_as_written(word), None, None))
        elif analysis.mention_start[mention] == word:
            best = choices.best[mention]
            lemma = wordnet.lexicon.lemma(choices.candidates[best])
            sense = sense_at(choices.senses[best], wordnet.senses)
            result.append(WordSense(analysis.mention_as_written(mention), lemma, sense))
    return result


def spellings_by_feature(reading: Reading, vocabulary: Vocabulary) -> list[dict[int, str]]:
    """For each text, how it first writes each of its terms and senses."""
    analysis = reading.analysis
    rows = analysis.word_text >> 1
    senses = reading.choices.chosen_senses + vocabulary.first_sense
    spellings: list[dict[int, str]] = [{} for _ in range(reading.size)]
    for owners, features, as_written in (
        (rows, vocabulary.word_terms(analysis), analysis.word_as_written),
        (rows[analysis.mention_start], senses, analysis.mention_as_written),
    ):
        for first in np.unique(owners << FEATURE_BITS | features, return_index=True)[1].tolist():
            spellings[owners[first]][int(features[first])] = as_written(first)
    return spellings
