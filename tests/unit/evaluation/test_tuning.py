"""Fitting weights, and when they are stored."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from senserank.evaluation.weight_fit import JudgedWindow, SmoothNdcg, fit_weights


def windows_led_by(signal):
    rng = np.random.default_rng(0)
    for size in rng.integers(5, 100, 40):
        values = rng.random((size, 3))
        grades = {str(values[:, signal].argmax()): 1}
        yield JudgedWindow.of([str(n) for n in range(size)], values, np.zeros(size, int), grades)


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
