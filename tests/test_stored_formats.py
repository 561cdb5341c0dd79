"""Format 1, as `docs/storage.md` gives it. A change that fails here needs a new format number."""

import base64

import pytest
from helpers import cells_of

import senserank
from senserank.mappings import profile_format
from senserank.mappings.store import STORE_INDEX
from senserank.semantics.analysis import analyze
from senserank.semantics.profiles import title_keys
from senserank.semantics.storage import named_arrays

ARRAYS = {
    "wordnet.lexicon.": "form_keys form_continues candidate_offsets candidate_senses "
    "candidate_priors candidate_pos candidate_entries entry_keys.utf8 entry_keys.offsets "
    "irregular_forms.utf8 irregular_forms.offsets irregular_lemmas.utf8 irregular_lemmas.offsets",
    "wordnet.senses.": "ids names.utf8 names.offsets definitions.utf8 definitions.offsets "
    "hypernym_offsets hypernyms link_offsets links link_is_antonym depths vectors",
    "wordnet.definition_evidence.": "term_keys offsets columns weights",
    "wordnet.": "definition_uses cues grammar.neighbour_keys grammar.before grammar.after "
    "license.utf8 license.offsets",
    "sense_model.": "evidence.term_keys evidence.offsets evidence.columns evidence.weights priors",
    "vocabulary.": "keys key_terms spellings.utf8 spellings.offsets sense_count",
    "space.": "word_vectors singular_values turning_point related_offsets related_terms "
    "related_relevance",
    "": "idfs burstiness mean_length sample_size sample_was_full",
}


def test_a_model_needs_exactly_the_arrays_that_format_1_stores(model):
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


def test_a_profile_written_byte_by_byte_is_read(model):
    vector = list(range(model.space.dimensions))
    head = [1, *range(8), *range(8), *vector]  # format, model id, text hash, vector
    numbers = [4, 1, 0x81, 0x01, 2]  # words, concepts, title key, features
    features = [5 << 2, 2 << 2 | 2 | 1, 3 << 1 | 1, 2]  # 5; then 7, a concept used three times
    blob = bytes([*head, *numbers, *features, 1, 1, 0, 1])
    profiles = profile_format.decode([base64.b64encode(blob).decode()], model)
    assert cells_of(profiles) == [{5: (1, 0, False), 7: (3, 2, True)}]
    assert profiles.table.features[profiles.order].tolist() == [7, 7, 5, 7]
    assert (profiles.lengths, profiles.concept_totals, profiles.title_keys) == (4, 1, 129)
    assert profiles.vectors.tolist() == [vector]


def test_a_record_names_its_format_and_a_later_one_is_refused(client, index_name):
    report = senserank.index([{"_id": "1", "text": "car"}], index_name, client=client)
    place = {"index": STORE_INDEX, "id": f"index:{index_name}"}
    record = client.get_source(**place)
    fields = {"names": ["title", "text"], "prominent": ["title"]}
    assert record == {"model": report.model, "fields": fields, "weights": {}, "format": 1}
    client.index(**place, body={**record, "format": 2})
    with pytest.raises(senserank.InputError, match=r"format 2.*upgrade senserank"):
        senserank.search("car", index_name, client=client)
