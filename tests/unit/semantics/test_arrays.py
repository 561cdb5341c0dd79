"""The array helpers, against plain Python."""

import numpy as np
import pytest

from senserank.semantics import arrays
from senserank.semantics.arrays import find


@pytest.fixture(params=range(10))
def rng(request):
    return np.random.default_rng(request.param)


def test_offsets_and_rows_describe_the_same_ragged_table(rng):
    lengths = rng.integers(0, 4, rng.integers(0, 12))
    offsets = arrays.offsets_of(lengths)
    rows = arrays.rows_of(offsets)
    assert rows.tolist() == [row for row, length in enumerate(lengths) for _ in range(length)]
    assert arrays.offsets_of_rows(rows, len(lengths)).tolist() == offsets.tolist()


def test_selecting_rows_allows_repeats_and_empty_rows(rng):
    offsets = arrays.offsets_of(rng.integers(0, 4, 8))
    rows = rng.integers(0, 8, rng.integers(0, 12))
    positions, new_offsets = arrays.select_rows(offsets, rows)
    expected = [range(offsets[row], offsets[row + 1]) for row in rows]
    assert positions.tolist() == [position for span in expected for position in span]
    assert np.diff(new_offsets).tolist() == [len(span) for span in expected]


def test_ranks_within_rows_give_ties_to_the_earlier_value(rng):
    rows = np.sort(rng.integers(0, 5, 40))
    scores = rng.choice([0, 1e-9, 0.5, 2, 1e9], 40)
    expected = [
        sum(rows[j] == rows[i] and (scores[j], -j) > (scores[i], -i) for j in range(40))
        for i in range(40)
    ]
    assert arrays.ranks_within(rows, scores).tolist() == expected


@pytest.mark.parametrize("size", [0, 1, 10])
def test_find_gives_a_position_or_minus_one(rng, size):
    keys = np.unique(rng.integers(0, 20, size)).tolist()
    wanted = range(-1, 22)
    expected = [keys.index(key) if key in keys else -1 for key in wanted]
    assert arrays.find(np.array(keys, int), np.array(wanted)).tolist() == expected


def test_join_pairs_equal_values_only(rng):
    values = [1, 2, 3, 1 + 2**16, 2 + 2**32]  # some share the low bits that its filter looks at
    many, few = rng.choice(values, 30), rng.choice(values, rng.integers(0, 5))
    expected = [(i, j) for i, a in enumerate(many) for j, b in enumerate(few) if a == b]
    assert list(zip(*arrays.join(many, few), strict=True)) == expected


def test_unit_rows_leave_a_row_of_zeros():
    assert arrays.unit_rows(np.array([[3.0, 4.0], [0, 0]])).tolist() == [[0.6, 0.8], [0, 0]]


@pytest.mark.parametrize("strings", [[], [""], ["a", "", "naïve", "漢字", "a"]])
def test_strings_come_back_as_they_went_in(strings):
    table = arrays.Strings.of(strings)
    assert table.tolist() == [table[row] for row in range(len(table))] == strings


@pytest.mark.parametrize("top", [1000, 2**64 - 1], ids=["bunched", "spread"])
def test_hashes_are_found_however_they_are_spread(top):
    rng = np.random.default_rng(0)
    keys = np.unique(rng.integers(0, top, 500, np.uint64, endpoint=True))
    wanted = np.concatenate([keys, keys + np.uint64(1), np.array([0, 2**64 - 1], np.uint64)])
    places = {key: place for place, key in enumerate(keys.tolist())}
    assert find(keys, wanted).tolist() == [places.get(key, -1) for key in wanted.tolist()]
