"""HowNet's two formats, paper C's formulas, and Chinese text from end to end."""

from corpora import CHINESE
from helpers import ids_of

import senserank


def test_a_chinese_corpus_is_indexed_and_searched(client, index_name, choice):
    senserank.index(CHINESE, index_name, client=client)
    searcher = senserank.Searcher(index_name, client=client)
    # "study" has both characters of 医生, but not the word.
    assert ids_of(searcher.search("医生"))[0] == "doctor"
    assert ids_of(searcher.search("哪个大学？"))[0] == "study"
    assert ids_of(searcher.search("怎么修理汽车"))[0] == "repair"
    hits = senserank.search("医生", index_name, **choice("paper-c"), explain=True, client=client)
    matches = next(hit for hit in hits if hit.id == "healer").explanation.matches
    assert ("医生", "大夫") in [(match.query_word, match.document_word) for match in matches]
