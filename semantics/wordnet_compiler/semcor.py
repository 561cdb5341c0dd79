"""SemCor 3.0: the part of the Brown corpus that Princeton tagged with WordNet's senses."""

import re
from pathlib import Path
from xml.etree.ElementTree import Element

from nltk.corpus.reader import SemcorCorpusReader

from senserank.semantics.wordnet.entries import POS_OF_KEY_DIGIT
from senserank.semantics.wordnet.source_files import nltk_root
from senserank.semantics.wsd.tagged_text import TaggedDocument, Word

_ADJECTIVE_MARKER = re.compile(r"\(\w+\)")  # WordNet's keys lack the "(a)" of "some(a)"
_QUOTES = {"``": '"', "''": '"'}


def read_semcor(folder: Path) -> list[TaggedDocument]:
    """Read each of the folder's tag files (`br-*`) as a document, in the order of their names."""
    names = sorted(path.name for path in folder.glob("br-*"))
    with nltk_root(folder) as root:
        # The reader's `tagged_sents` would lose the keys of a word that has several senses.
        reader = SemcorCorpusReader(root, names, wordnet=None)
        return [
            [[_word(token) for token in sentence] for sentence in reader.xml(name).iter("s")]
            for name in names
        ]


def _word(token: Element) -> Word:
    """Convert a word or punctuation mark, with its sense keys if it is tagged."""
    text = token.text or ""
    written = _QUOTES.get(text) or text.replace("_", " ")
    is_proper_name = "pn" in token.attrib  # tagged only with its kind, such as "person"
    if is_proper_name or "lexsn" not in token.attrib:
        return Word(written)
    lemma = token.attrib["lemma"].lower()
    senses = _ADJECTIVE_MARKER.sub("", token.attrib["lexsn"]).split(";")
    keys = tuple(f"{lemma}%{sense}" for sense in senses)
    pos = POS_OF_KEY_DIGIT.get(senses[0][:1], "")
    return Word(written, id=keys[0], lemma=lemma, pos=pos, keys=keys)
