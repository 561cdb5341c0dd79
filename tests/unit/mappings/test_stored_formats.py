"""The formats of `docs/storage.md`. A change that fails here needs a new format number."""

import base64
import zlib

import pytest
from helpers import cells_of

from senserank.mappings import profile_codec
from senserank.mappings.companion import companion_name
from senserank.mappings.entries import EnrichedIndex, Entry, hash_of, unpacked
from senserank.mappings.fields import Fields
from senserank.semantics.analysis.analyzer import analyze
from senserank.semantics.analysis.languages import ENGLISH
from senserank.semantics.profiles import Text, profile_texts, title_keys
from senserank.semantics.storage import named_arrays

ARRAYS = {
    "wordnet.lexicon.": "form_keys form_continues candidate_offsets candidate_senses "
    "candidate_priors candidate_pos candidate_entries entry_keys.utf8 entry_keys.offsets "
    "irregular_forms.utf8 irregular_forms.offsets irregular_lemmas.utf8 irregular_lemmas.offsets",
    "wordnet.senses.": "ids names.utf8 names.offsets definitions.utf8 definitions.offsets "
    "hypernym_offsets hypernyms link_offsets links link_is_antonym depths vectors",
    "wordnet.definition_evidence.": "term_keys offsets columns weights",
    "wordnet.": "definition_uses cues grammar.neighbour_keys grammar.before grammar.after "
    "license.utf8 license.offsets entry_biases consensus_weight max_deficit",
    "wordnet.categories.": "of_entries word_keys word_kinds word_categories",
    "sense_model.": "evidence.term_keys evidence.offsets evidence.columns evidence.weights priors",
    "vocabulary.": "keys key_terms spellings.utf8 spellings.offsets sense_count "
    "variants.utf8 variants.offsets usual_lemmas",
    "lookalikes.": "runs offsets terms sizes",
    "space.": "word_vectors singular_values turning_point related_offsets related_terms "
    "related_relevance",
    "word_vectors.": "tokenizer.utf8 tokenizer.offsets tokens.steps tokens.lengths terms.steps "
    "terms.lengths",
    "encoder.": "name graph tokenizer.utf8 tokenizer.offsets takes_first_token dimensions",
    "": "idfs burstiness mean_length sample_size sample_was_full language_name language_was_chosen "
    "ordered_words",
}


def test_a_model_needs_exactly_the_arrays_that_are_stored(model):
    expected = {prefix + name for prefix, names in ARRAYS.items() for name in names.split()}
    assert {name for name, _ in named_arrays(model)} == expected


def test_words_and_titles_keep_their_stored_keys(wordnet):
    analysis = analyze(["Geese running A10S"], wordnet.lexicon)
    assert analysis.term_keys[analysis.word_spelling].tolist() == [
        9670736918555661580,
        12665166011633661006,
        14647319187332343593,
    ]
    assert title_keys(["The Who"]).tolist() == [3370457]


def test_words_keep_their_stored_marks(wordnet):
    analysis = analyze(["AIDS without résumés\n\nlog out"], wordnet.lexicon, ENGLISH)
    assert analysis.word_marks.tolist() == [8458, 11764, 62465]


@pytest.mark.parametrize(
    ("stored", "marks"),
    [([], [0, 0, 0, 0]), ([2, 5, 2, 0x80, 1], [0, 5, 0, 128])],
    ids=["plain", "marked"],
)
def test_a_profile_written_byte_by_byte_is_read(model, stored, marks):
    vector = list(range(model.space.dimensions))
    numbers = [4, 1, 0x81, 0x01, 2]  # words, concepts, title key, features
    features = [5 << 2, 2 << 2 | 2 | 1, 3 << 1 | 1, 2]  # 5; then 7, a concept used three times
    profiles, is_sound = profile_codec.decode(
        [bytes([1, *vector, *numbers, *features, 1, 1, 0, 1, *stored])], model
    )
    assert (cells_of(profiles), is_sound) == ([{5: (1, 0, False), 7: (3, 2, True)}], True)
    assert profiles.table.features[profiles.order].tolist() == [7, 7, 5, 7]
    assert (profiles.lengths, profiles.concept_totals, profiles.title_keys) == (4, 1, 129)
    assert profiles.vectors.tolist() == [vector]
    assert profiles.marks.tolist() == marks


def test_a_short_profile_is_stored_without_its_vector_and_a_long_one_with_it(model):
    long = " ".join(f"word{number}" for number in range(64))
    profiles = profile_texts([Text("", "flour butter"), Text("", long)], model)
    short_bytes, long_bytes = encoded = profile_codec.encode(profiles)
    assert (short_bytes[:2], len(short_bytes) < 30) == (bytes([0, 2]), True)  # two words
    assert long_bytes.startswith(b"\1" + profiles.vectors[1].tobytes())
    assert profiles.vectors[0].any()
    assert profile_codec.decode(encoded, model)[0].vectors.tolist() == profiles.vectors.tolist()


@pytest.mark.parametrize("padding", ["=", ""], ids=["Elasticsearch", "OpenSearch"])
@pytest.mark.parametrize(("version", "read"), [(b"\2", b"\1pq"), (b"\3", b"\1pq"), (b"\4", b"pq")])
def test_an_entry_written_byte_by_byte_is_read(padding, version, read):
    content = version + b"\x9a\x01\x02\x03\xa1a\xc0\x04\x05\x06\x07\xc4\x02pq"
    doc_value = base64.b64encode(zlib.crc32(content).to_bytes(4) + content).decode()
    assert unpacked(doc_value.replace("=", padding)) == Entry(1, 2, 3, "a", None, 4, 5, 6, 7, read)


def test_companions_and_entries_keep_their_names():
    index = EnrichedIndex("shop", "uuid", "restored", "", "ab", Fields(("a", "b"), ("a",)))
    assert companion_name("shop") == "senserank-companion-f3fbbc384d518cd9"
    assert (index.key_of("1", None), index.key_of("1", "r")) == (
        "4bAaVE2y-zC6yfsW",
        "1AqTK56oAvL7tUm4",
    )
    assert (index.basis, index.owner, hash_of(Text("a", "b"))) == (
        "uuid/364592679/1723805715",
        566808808,
        15393423168975819601,
    )
