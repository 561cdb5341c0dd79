"""The compiled tokenizer, against examples and a plain regular expression."""

from senserank.semantics.analysis.tokenizer import tokenize


def sentences(*texts):
    tokens = tokenize(texts)
    grouped = {}
    for sentence, spelling in zip(tokens.sentence, tokens.spelling, strict=True):
        grouped.setdefault(sentence, []).append(tokens.spellings[spelling])
    return [" ".join(words) for words in grouped.values()]


def test_words_end_where_the_engine_ends_them(client):
    text = "Don't e-mail example.org: 3.14, 1,000 x86_64 naïve U.S.A. (a/b) IL-2 it’s 5mg"
    reply = client.indices.analyze(body={"tokenizer": "standard", "text": text})
    assert " ".join(sentences(text)).split() == [item["token"] for item in reply["tokens"]]
