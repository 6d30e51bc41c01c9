import numpy as np
import pytest
from scipy import stats

from pvni.drift import Change, onset, paired, unpaired
from pvni.scores import Axis, discriminants


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (paired, stats.ttest_rel),
        (unpaired, lambda a, b: stats.ttest_ind(a, b, equal_var=False)),
    ],
)
def test_intervals_equal_scipys(ours, theirs):
    before, after = np.random.default_rng(0).normal([[0], [0.4]], [[0.1], [0.3]], (2, 16))
    change = ours(list(before), list(after)).interval(0.01)
    assert (change.low, change.high) == pytest.approx(theirs(after, before).confidence_interval(0.99))


def test_repeating_a_text_does_not_narrow_the_interval():
    before = [0.1, 0.2, 0.3, 0.4]
    once, often = (unpaired(before, [0.2, 0.5, 0.9] * times).interval(0.05) for times in (1, 20))
    assert often.high - often.low > 0.6 * (once.high - once.low)


@pytest.mark.parametrize(
    ("change", "drift", "unclear"),
    [
        (Change(0.3, 0.1, 0.5), True, False),
        (Change(-0.3, -0.5, -0.1), True, False),
        (Change(0.3, -0.1, 0.7), False, True),
        (Change(0.18, 0.1, 0.26), False, True),
        (Change(0.05, 0.04, 0.06), False, False),
    ],
)
def test_drift_must_be_both_sound_and_large(change, drift, unclear):
    assert (change.is_drift(0.2), change.is_unclear(0.2)) == (drift, unclear)


@pytest.mark.parametrize("sign", [1, -1])
def test_onset_ignores_an_early_outlier(sign):
    values = sign * np.array([0, 0.6, 0, 0, 0, 0.5, 0.6, 0.1, 0.7])
    assert onset(list(values), 0, sign * 0.5) == 5


def test_a_blended_interval_covers_as_often_as_it_says():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        said, usual, live, baseline = (list(rng.normal(0, 0.3, size)) for size in (10, 16, 16, 16))
        change = unpaired(usual, said).blended(paired(baseline, live), 0.25).interval(0.1)
        covered += change.low < 0 < change.high
    assert 870 < covered < 930


def test_a_discriminant_keeps_the_poles_and_discounts_what_varies_within_one():
    noise = np.random.default_rng(0).normal(size=(200, 400)).astype(np.float32)
    noise[:, 1] *= 30
    direction = np.zeros(400, dtype=np.float32)
    direction[:2] = 1
    (along,) = discriminants(direction[None], noise)
    plain, turned = Axis(0 * direction, direction), Axis(0 * direction, direction, along)
    assert turned.coefficients(np.stack([0 * direction, direction])) == pytest.approx([0, 1])
    assert turned.coefficients(noise).std() < plain.coefficients(noise).std() / 4
