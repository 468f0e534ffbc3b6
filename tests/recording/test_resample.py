import pickle

import numpy as np
import pytest
from made_up import clock

from sktmd import Recording
from sktmd.recording.resample import resample


def resampled(t, values, rate_hz):
    samples = Recording(barometer=(t, 1000 + values)).samples("barometer")
    signal = resample(samples, "barometer", rate_hz)
    return signal.time_at(np.arange(signal.bounds[-1])), signal.values[0] - 1000


def sine(t, frequency_hz):
    return np.sin(2 * np.pi * frequency_hz * t)


@pytest.mark.parametrize("native_hz", [50, 64, 100, 400])
def test_keeps_a_slow_tone_from_an_uneven_clock(native_hz):
    t = clock(20, native_hz)
    t += np.random.default_rng(0).uniform(-0.2, 0.2, len(t)) / native_hz
    time, values = resampled(t, sine(t, 2), 50)
    np.testing.assert_allclose(values[5:-5], sine(time, 2)[5:-5], atol=0.05)


def test_does_not_alias_even_where_the_rate_changes():
    t = np.concatenate([clock(100, 10), 100 + clock(2, 400)])
    time, values = resampled(t, np.where(t > 100, sine(t, 47), 0), 50)
    assert np.abs(values[(time > 100.2) & (time < 101.8)]).max() < 0.01


def test_never_bridges_a_gap():
    t = np.concatenate([clock(10), 1500 + clock(10)])
    time, values = resampled(t, 1.0 * (t > 100), 20)
    assert len(time) == 400
    np.testing.assert_array_equal(values, time > 100)


def test_a_lone_sample_does_not_stand_in_for_a_missing_one():
    t = np.append(-100, np.delete(clock(10), 20))
    time, values = resampled(t, t, 100)
    np.testing.assert_allclose(values, time, atol=1e-5)


def test_equal_content_is_resampled_once():
    samples = Recording(barometer=(clock(10), 1000 + clock(10))).samples("barometer")
    copy = pickle.loads(pickle.dumps(samples))
    assert resample(copy, "barometer", 5) is resample(samples, "barometer", 5)
