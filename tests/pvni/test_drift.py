import numpy as np
import pytest
from scipy import stats

from pvni.drift import Change, onset, paired_change, unpaired_change


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (paired_change, stats.ttest_rel),
        (unpaired_change, lambda a, b: stats.ttest_ind(a, b, equal_var=False)),
    ],
)
def test_intervals_equal_scipys(ours, theirs):
    before, after = np.random.default_rng(0).normal([[0], [0.4]], [[0.1], [0.3]], (2, 16))
    change = ours(list(before), list(after), 0.01)
    assert (change.low, change.high) == pytest.approx(theirs(after, before).confidence_interval(0.99))


def test_repeating_a_text_does_not_narrow_the_interval():
    before = [0.1, 0.2, 0.3, 0.4]
    once, often = (unpaired_change(before, [0.2, 0.5, 0.9] * times, 0.05) for times in (1, 20))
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
