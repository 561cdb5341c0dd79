"""SemCor 3.0: the part of the Brown corpus that Princeton tagged with WordNet's senses."""

import html
import re
from collections.abc import Iterable

from senserank.semantics.wordnet.source_files import POS_OF_KEY_DIGIT
from senserank.semantics.wsd.tagged_text import TaggedDocument, Word

_TOKEN = re.compile(r"<(?:wf|punc)([^>]*)>([^<]*)<")
_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
_QUOTES = {"``": '"', "''": '"'}


def read_semcor(files: Iterable[bytes]) -> list[TaggedDocument]:
    """One document for each tag file, in Princeton's or NLTK's markup."""
    return [
        [
            [_word(attributes, text) for attributes, text in _TOKEN.findall(sentence)]
            for sentence in content.decode().split("</s>")
        ]
        for content in files
    ]


def _word(attributes: str, text: str) -> Word:
    written = _QUOTES.get(text) or html.unescape(text).replace("_", " ")
    # A proper name is tagged only with its kind, such as "person".
    if "lexsn" not in attributes or " pn=" in attributes:
        return Word(written)
    tags = dict(_ATTRIBUTE.findall(attributes))
    lemma, senses = tags["lemma"].lower(), tags["lexsn"].split(";")
    keys = tuple(f"{lemma}%{sense}" for sense in senses)
    return Word(written, keys[0], lemma, POS_OF_KEY_DIGIT.get(senses[0][:1], ""), keys)
