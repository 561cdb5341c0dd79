"""`senserank.senses`, the Python form of the command `senses`."""

from typing import TYPE_CHECKING

from senserank.api.connection import connect
from senserank.mappings.records import open_index
from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.analysis.identification import identify
from senserank.semantics.analysis.languages import ENGLISH
from senserank.semantics.feature_names import WordSense, word_senses
from senserank.semantics.wordnet_compiler.loader import load_wordnet

if TYPE_CHECKING:
    from opensearchpy import OpenSearch


def senses(
    text: str,
    index: str | None = None,
    *,
    client: "OpenSearch | None" = None,
    url: str | None = None,
) -> list[WordSense]:
    """Choose the WordNet sense of each word of a text.

    :param text: The text to read.
    :param index: The index whose model chooses. Default: a model of the text alone, which needs no
        cluster.
    :param client: An opensearch-py client of the cluster. Give this or `url`.
    :param url: The cluster's URL. Default: SENSERANK_URL, else the local stack.
    :return: Each word other than stop words, with its lemma and its sense if WordNet has it.
    """
    if index is not None:
        model = open_index(connect(client, url), index).stored.model
        return word_senses(text, model.wordnet, model.sense_model, model.language)
    from senserank.semantics.wsd.training import SenseTraining, train_senses  # slow to import

    wordnet, language = load_wordnet(), identify([text]) or ENGLISH
    sense_model = train_senses(analyze([text], wordnet.lexicon, language), wordnet, SenseTraining())
    return word_senses(text, wordnet, sense_model, language)
