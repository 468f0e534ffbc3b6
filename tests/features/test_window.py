import numpy as np
import pytest
import pywt
from made_up import UP, clock, noisy, posed, rows
from scipy import stats

from sktmd import WindowFeaturizer
from sktmd.features.formulas import FORMULAS

RATE, WIDTH = 100, 256


def padded(x):
    return np.pad(x - x.mean(), (0, WIDTH - len(x)))


def spectrum(x):
    return np.abs(np.fft.rfft(padded(x)))[1:]


def scales(x):
    return [np.sum(c**2) for c in pywt.wavedec(padded(x), "db2", "periodization", 4)]


FREQUENCIES = np.fft.rfftfreq(WIDTH, 1 / RATE)[1:]
REFERENCES = {
    "mean": np.mean,
    "std": np.std,
    "variance": np.var,
    "median": np.median,
    "min": np.min,
    "max": np.max,
    "range": np.ptp,
    "iqr": stats.iqr,
    "q90": lambda x: np.percentile(x, 90),
    "kurtosis": stats.kurtosis,
    "skewness": stats.skew,
    "rms": lambda x: np.sqrt(np.mean(x**2)),
    "integral": lambda x: x.sum() / RATE,
    "double_integral": lambda x: x.cumsum().sum() / RATE**2,
    "autocorrelation": lambda x: stats.pearsonr(x[:-1], x[1:])[0],
    "mean_crossing_rate": lambda x: np.count_nonzero(np.diff(x > x.mean())) * RATE / len(x),
    "mean_abs_step": lambda x: np.abs(np.diff(x)).mean(),
    "distinct": lambda x: len(set(x)),
    "residence": lambda x: len(x) / RATE / (1 + np.count_nonzero(np.diff(x))),
    "fft_dc": lambda x: abs(np.fft.fft(x)[0]) / len(x),
    **{
        f"fft_{f}hz": lambda x, f=f: 2 * spectrum(x)[np.abs(FREQUENCIES - f).argmin()] / len(x)
        for f in range(1, 7)
    },
    "band_2_12.5hz": lambda x: (
        2 * np.sum(spectrum(x)[(FREQUENCIES >= 2) & (FREQUENCIES < 12.5)] ** 2) / WIDTH / len(x)
    ),
    "spectral_energy": lambda x: np.sum(spectrum(x) ** 2) / WIDTH,
    "spectral_entropy": lambda x: stats.entropy(spectrum(x) ** 2, base=2),
    "peak_frequency": lambda x: FREQUENCIES[spectrum(x).argmax()],
    "peak_amplitude": lambda x: 2 * spectrum(x).max() / len(x),
    "peak_share": lambda x: spectrum(x).max() ** 2 / np.sum(spectrum(x) ** 2),
    "share_2_12.5hz": lambda x: REFERENCES["band_2_12.5hz"](x) / x.var(),
    "peak_ratio": lambda x: np.sort(spectrum(x))[-1] / np.sort(spectrum(x))[-2],
    "wavelet_entropy": lambda x: stats.entropy(scales(x), base=2),
    "wavelet_magnitude": lambda x: np.sqrt(sum(scales(x)[1:])),
}


def test_every_formula_has_a_reference():
    assert set(FORMULAS) <= set(REFERENCES)


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize(("sensor", "signal"), [("barometer", "pressure"), ("gyroscope", "x")])
def test_equals_a_plain_computation(name, sensor, signal):
    recording = noisy(12)
    x = recording[sensor][signal].to_numpy()
    out = WindowFeaturizer(sensor, features=f"{signal}_{name}").transform(rows(recording, 1.5))
    windows = [x[max(0, end - WIDTH) : end] for end in range(150, 1201, 150)]  # the first is cut
    expected = np.array([REFERENCES[name](window) for window in windows])
    np.testing.assert_allclose(out.iloc[:, 0], expected, rtol=2e-5, atol=1e-5 * expected.std())


@pytest.mark.parametrize(
    ("signal", "reference"),
    [
        ("norm", lambda v: np.linalg.norm(v, axis=1)),
        ("xz", lambda v: np.hypot(v[:, 0], v[:, 2])),
        ("zg", lambda v: v[:, 2] / 9.80665),
        ("y", lambda v: v[:, 1]),
        ("change", lambda v: np.linalg.norm(np.diff(v, axis=0), axis=1)),
    ],
)
def test_signals(signal, reference):
    recording = noisy(5)
    out = WindowFeaturizer(features=[f"{signal}_mean"]).transform(rows(recording))
    expected = reference(recording["accelerometer"].to_numpy())[-WIDTH:].mean()
    assert out.iloc[0, 0] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("sensor", "count"),
    [("accelerometer", 81), ("gyroscope", 22), ("magnetometer", 14), ("barometer", 22)],
)
def test_has_the_papers_number_of_features(sensor, count):
    assert len(WindowFeaturizer(sensor).get_feature_names_out()) == count


@pytest.mark.parametrize("rate_hz", [25, 100, 400])
def test_a_gait_peaks_at_its_frequency_at_any_rate(rate_hz):
    t = clock(30, rate_hz)
    recording = posed(t, 0, accelerometer=np.outer(1 + 0.3 * np.sin(4 * np.pi * t), UP))
    features = ["vertical_peak_frequency", "vertical_peak_amplitude"]
    out = WindowFeaturizer(window_s=4, features=features).transform(rows(recording))
    np.testing.assert_allclose(out[1:], [[2, 0.3 * 9.81]] * 5, rtol=0.05)


def test_windows_end_at_the_lookahead_and_are_cut_at_the_edges():
    t = clock(20)
    X = rows(posed(t, 0, gyroscope=np.outer(t, [1, 0, 0])))
    out = WindowFeaturizer("gyroscope", 10, ["min", "max"], lookahead_s=2).transform(X)
    np.testing.assert_allclose(out, [[0, 6.99], [2, 11.99], [7, 16.99], [12, 19.99]], atol=1e-4)
    short = WindowFeaturizer("gyroscope", 10, "min").transform(rows(X["recording"][0], 1))
    assert short.iloc[:3, 0].isna().tolist() == [True, False, False]


def test_own_functions():
    def spread(windows):
        return windows.std(axis=1)

    features = ["std", spread, "vertical_std", ("vertical", lambda w: w.std(axis=1))]
    out = WindowFeaturizer(window_s=8, features=features).transform(rows(noisy(20)))
    assert out.columns[1] == "accelerometer_norm_spread"
    np.testing.assert_allclose(out.iloc[:, 1::2], out.iloc[:, ::2], rtol=1e-5)
    with pytest.raises(ValueError, match="axis=1"):
        WindowFeaturizer(features=np.std).transform(rows(noisy(20)))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"sensor": "gyro"}, "Unknown sensor 'gyro'"),
        ({"features": ["mean", "meen"]}, "Unknown feature 'meen'"),
        ({"sensor": "barometer", "features": "fang7"}, "no barometer features"),
        ({"window_s": 0.001}, "under two samples"),
        ({"window_s": 1e6}, "seconds, not samples"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(ValueError, match=message):
        WindowFeaturizer(**parameters).fit(rows(noisy(10)))
