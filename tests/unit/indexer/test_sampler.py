"""The sample that a model is fitted on is bounded and fair."""

import random
from collections import Counter

import pytest
from scipy.stats import chisquare

from senserank.indexer import sampler as sampling
from senserank.semantics.profiles import Text


def sample_of(documents):
    sampler = sampling.Sampler()
    for document_id, body in documents:
        sampler.offer(str(document_id), Text("", body))
    return sampler.sample()


def bodies(sample):
    return [text.body for text in sample.texts]


def test_a_small_corpus_is_taken_whole_without_its_empty_documents():
    sample = sample_of([(1, "one"), (2, ""), (3, "three")])
    assert (sorted(bodies(sample)), sample.is_full) == (["one", "three"], False)


def test_a_later_document_replaces_one_of_the_same_id():
    sample = sample_of([(1, "the old text"), (1, "new")])
    assert (bodies(sample), sample.length_scale) == (["new"], 1)


def test_every_part_of_a_large_corpus_has_the_same_chance():
    size = 5 * sampling.MAX_DOCUMENTS
    sample = sample_of((number, str(number)) for number in range(size))
    assert (len(sample.texts), sample.is_full) == (sampling.MAX_DOCUMENTS, True)
    # The start of the sample is also fair, since senses are trained on it alone.
    for part in (bodies(sample), bodies(sample)[:1000]):
        tenths = Counter(int(body) * 10 // size for body in part)
        assert chisquare([tenths[tenth] for tenth in range(10)]).pvalue > 0.001


def test_long_documents_fill_the_sample_by_their_characters():
    body = "x" * sampling.EXCERPT_CHARACTERS
    room = sampling.MAX_CHARACTERS // len(body)
    sample = sample_of((number, body) for number in range(2 * room))
    assert (len(sample.texts), sample.is_full) == (room, True)


def test_a_very_long_document_gives_an_excerpt_and_its_true_length():
    sample = sample_of([(1, "x" * 3 * sampling.EXCERPT_CHARACTERS)])
    assert [len(body) for body in bodies(sample)] == [sampling.EXCERPT_CHARACTERS]
    assert sample.length_scale == pytest.approx(3)


@pytest.mark.parametrize("seed", range(5))
def test_the_order_of_the_input_does_not_matter(monkeypatch, seed):
    monkeypatch.setattr(sampling, "MAX_CHARACTERS", 2000)
    rng = random.Random(seed)
    documents = [(number, f"{number}" + "x" * rng.randint(0, 200)) for number in range(300)]
    shuffled = rng.sample(documents, len(documents))
    assert sample_of(shuffled) == sample_of(documents)
    assert 0 < sum(map(len, bodies(sample_of(documents)))) <= 2000
