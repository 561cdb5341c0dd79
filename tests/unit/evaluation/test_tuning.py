"""Fitting weights, and when they are stored."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from senserank.evaluation.weight_fit import JudgedWindow, SmoothNdcg, fit_weights
from senserank.semantics.ranking.blend import scaled


def windows_led_by(signal):
    rng = np.random.default_rng(0)
    for size in rng.integers(5, 100, 40):
        values = rng.random((size, 3))
        gains = np.eye(size)[values[:, signal].argmax()]
        yield JudgedWindow(scaled(values), np.zeros(size, int), gains)


def test_the_gradient_is_that_of_the_value():
    smooth = SmoothNdcg(list(windows_led_by(0)), np.arange(1.0, 41))
    weights = np.array([0.2, 0.1, 0.15])
    numeric = approx_fprime(weights, lambda at: smooth(at)[0], 1e-3)
    assert smooth(weights)[1] == pytest.approx(numeric, abs=0.02)


@pytest.mark.parametrize("signal", range(3))
def test_fitting_finds_the_signal_that_decides(signal):
    weights = fit_weights(list(windows_led_by(signal)), np.full(3, 1 / 3), pull=0.01)
    assert weights[signal] > 0.8
    assert weights.sum() == pytest.approx(1)


def test_a_signal_that_says_nothing_keeps_its_weight():
    windows = [replace(item, signals=item.signals * [1, 1, 0]) for item in windows_led_by(0)]
    weights = fit_weights(windows, np.array([0.3, 0.3, 0.9]), pull=0.01)
    assert (weights[:2].sum(), weights[2]) == pytest.approx((0.6, 0.9))
