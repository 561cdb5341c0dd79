"""Features and mentions put back into words, for people to read."""

from dataclasses import dataclass

import numpy as np

from senserank.semantics.analysis.folding import fold
from senserank.semantics.analysis.languages import Language
from senserank.semantics.arrays import pack
from senserank.semantics.model import Vocabulary
from senserank.semantics.profiles import Reading, Text, read, word_rows
from senserank.semantics.wordnet.database import Senses, WordNet
from senserank.semantics.wsd.disambiguation import SenseModel


@dataclass(frozen=True)
class Sense:
    """A WordNet synset, as it is shown to people."""

    id: str
    synonyms: str
    definition: str


@dataclass(frozen=True)
class WordSense:
    """A word or multi-word entry of a text. If WordNet lacks it, it has no lemma and no sense."""

    word: str
    lemma: str | None
    sense: Sense | None


def sense_at(row: int, senses: Senses) -> Sense:
    """Look up the id, synonyms and definition of the sense with this number."""
    return Sense(senses.ids[row].decode(), senses.names[row], senses.definitions[row])


def senses_by_id(ids: list[str], senses: Senses) -> dict[str, Sense]:
    """Look up those of the ids that WordNet has."""
    rows = np.flatnonzero(np.isin(senses.ids, np.array(ids, np.bytes_)))
    return {sense.id: sense for sense in (sense_at(row, senses) for row in rows.tolist())}


def senses_of_word(word: str, wordnet: WordNet) -> list[Sense]:
    """Return all senses of a word or a multi-word entry, the commonest first."""
    lexicon = wordnet.lexicon
    rows = lexicon.candidates_of(fold(word).replace("-", " "))
    by_prior = sorted(rows, key=lambda row: -lexicon.candidate_priors[row])
    senses = dict.fromkeys(lexicon.candidate_senses[by_prior].tolist())
    return [sense_at(sense, wordnet.senses) for sense in senses]


def word_senses(
    text: str, wordnet: WordNet, sense_model: SenseModel, language: Language
) -> list[WordSense]:
    """Disambiguate a text, and return its words in order, each with its chosen sense."""
    reading = read([Text("", text)], wordnet, sense_model, language)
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
    """For each text, map each of its terms and senses to the words that first express it there."""
    analysis = reading.analysis
    rows = word_rows(analysis)
    senses = reading.choices.chosen_senses + vocabulary.first_sense
    spellings: list[dict[int, str]] = [{} for _ in range(reading.size)]
    for owners, features, as_written in (
        (rows, vocabulary.word_terms(analysis), analysis.word_as_written),
        (rows[analysis.mention_start], senses, analysis.mention_as_written),
    ):
        for first in np.unique(pack(owners, features), return_index=True)[1].tolist():
            spellings[owners[first]][int(features[first])] = as_written(first)
    return spellings
