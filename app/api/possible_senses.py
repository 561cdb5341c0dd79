"""`senserank.possible_senses`, the Python form of the command `senses --all`."""

from senserank.semantics.feature_names import Sense, senses_of_word
from senserank.semantics.wordnet_compiler.loader import load_wordnet


def possible_senses(word: str) -> list[Sense]:
    """List the senses that WordNet has for an English word or phrase.

    :param word: The word or phrase, in any form.
    :return: Its senses, the commonest first.
    """
    return senses_of_word(word, load_wordnet())
