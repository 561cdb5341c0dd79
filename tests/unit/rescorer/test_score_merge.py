"""The compiled merging of scores, against the same formulas in NumPy."""

import numpy as np
import pytest

from senserank.rescorer.score_merge import MIN_SPREAD, STRONGER, EngineScores, combine


def naive_scores(whole, unmultiplied, evidence, ours):
    has_words = evidence > 0
    with np.errstate(divide="ignore", invalid="ignore"):
        boosts = np.where(has_words, whole / evidence, np.where(whole > 0, np.inf, 1))
        factors = np.where(has_words, whole / np.maximum(unmultiplied, evidence), 0)
    lowest = evidence[has_words].min()
    spread = max(evidence.max(), MIN_SPREAD * lowest) - lowest
    slope = spread / max(np.ptp(ours), ours.max() * (1 - 1 / MIN_SPREAD))
    rules = np.maximum(whole - factors * evidence, 0)
    scores = rules + factors * (lowest + slope * (ours - ours.min()))
    for row in reversed(range(len(scores))):
        if (is_rival := STRONGER * boosts < boosts[: row + 1].min()).any():
            rival = scores[is_rival].max()
            scores[row] = max(scores[row], rival + 0.01 * (rival + scores[row]))
    return scores + max(whole[-1] - scores.min(), 0)


@pytest.mark.parametrize("seed", range(30))
def test_merged_scores_equal_the_naive_ones_and_their_parts_add_up(seed):
    rng = np.random.default_rng(seed)
    evidence = rng.uniform(1, 9, 40) * np.append(1, rng.random(39) > 0.1)
    unmultiplied = evidence + rng.choice([0, 0, 3], 40)
    whole = unmultiplied * rng.choice([1, 1, 1.5, 10], 40)
    order = np.argsort(-whole)
    by_engine, ours = (
        EngineScores(whole[order], unmultiplied[order], evidence[order]),
        rng.random(40),
    )
    merged = combine(by_engine, ours)
    assert merged.scores == pytest.approx(naive_scores(*by_engine, ours))
    parts = merged.rules + merged.floor + merged.scale * ours + merged.lift
    assert parts == pytest.approx(merged.scores, abs=1e-3)


def test_scores_that_differ_only_by_rounding_stay_tied():
    same = np.full(3, 2.0)
    first, second, third = combine(
        EngineScores(same, same, same), np.array([1, 1 + 1e-7, 0])
    ).scores
    assert first == second > third
