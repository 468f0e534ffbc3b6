"""The named feature sets of ``WindowFeaturizer``, for each sensor."""

from itertools import pairwise


def _on(signals: str, features: str) -> list[str]:
    return [f"{signal}_{feature}" for signal in signals.split() for feature in features.split()]


def _bands(kind: str, *edges_hz: float) -> str:
    return " ".join(f"{kind}_{low}_{high}hz" for low, high in pairwise(edges_hz))


_STATISTICS = "mean std variance median min max range iqr kurtosis skewness rms"
_TIME = "integral double_integral autocorrelation mean_crossing_rate"
_FFT = "fft_dc fft_1hz fft_2hz fft_3hz fft_4hz fft_5hz fft_6hz"
_SPECTRUM = "spectral_energy spectral_entropy peak_frequency wavelet_entropy wavelet_magnitude"
_FINE_HZ = 0.1, 0.3, 0.6, 1, 1.5, 2, 2.5, 3.2, 4, 5, 7, 10, 14, 19, 25
_COARSE_HZ = 0.1, 0.3, 0.6, 1, 1.5, 2.2, 3.2, 5, 8, 14, 25
_RHYTHM = "peak_frequency peak_share spectral_entropy"
_SPREAD = "q10 median q90 std skewness mean_abs_step"
_CYCLES = _bands("share", 0.004, 0.016, 0.04, 0.12, 0.5)

SETS = {
    "mstmd": {
        "accelerometer": _on(
            "vertical horizontal norm", f"{_STATISTICS} {_TIME} {_FFT} {_SPECTRUM}"
        ),
        "gyroscope": _on("norm", f"{_STATISTICS} {_TIME} {_FFT}"),
        "magnetometer": _on("norm", f"{_STATISTICS} integral autocorrelation mean_crossing_rate"),
        "barometer": _on("pressure", f"{_STATISTICS} {_TIME} {_FFT}"),
    },
    "fang7": {
        "accelerometer": _on("norm", "mean std peak_amplitude peak_ratio"),
        "gyroscope": _on("norm", "std mean"),
        "magnetometer": _on("norm", "std"),
    },
    "fang14": {
        "accelerometer": [
            *_on("norm", "mean std peak_amplitude max"),
            *_on("zg xz x y z", "mean"),
            *_on("change", "mean std"),
        ],
        "gyroscope": _on("norm", "mean"),
        "magnetometer": _on("norm change", "mean"),
    },
    # Neither of these depends on the phone's pose, or on the absolute pressure or field.
    "invariant": {
        "accelerometer": [
            *_on("vertical", f"{_bands('band', *_FINE_HZ)} {_bands('share', *_FINE_HZ)}"),
            *_on("vertical", f"std iqr q5 q95 kurtosis skewness {_RHYTHM}"),
            *_on("horizontal", f"mean q10 median q90 skewness {_RHYTHM}"),
            *_on("horizontal", f"{_bands('band', *_COARSE_HZ)} {_bands('share', *_COARSE_HZ)}"),
        ],
        "gyroscope": [
            *_on("vertical horizontal", f"{_bands('band', *_COARSE_HZ)} {_RHYTHM}"),
            *_on("vertical", f"std iqr kurtosis {_bands('share', *_COARSE_HZ)}"),
            *_on("horizontal", "q10 median q90 skewness"),
            # These need no gravity, so they remain when the accelerometer is missing.
            *_on("norm", f"q10 median q90 skewness {_RHYTHM} {_bands('share', *_COARSE_HZ[::2])}"),
        ],
        "magnetometer": [
            *_on("norm", f"std iqr kurtosis autocorrelation {_bands('band', 0.1, 0.3, 0.8, 2, 5)}"),
            *_on("vertical", f"std {_bands('band', 0.1, 0.5, 2)}"),
        ],
        "barometer": _on("level", "std range") + _on("climb", "median q90"),
    },
    "ride": {
        "accelerometer": [
            *_on("shake wobble push sway heave drive", _SPREAD),
            *_on("shake push", f"{_CYCLES} mean_crossing_rate"),
        ],
        "gyroscope": _on("turn tilt rock weave jerk", "q10 median q90 max std"),
        "magnetometer": _on("field", "std iqr range mean_abs_step") + _on("flux", "q10 median q90"),
        "barometer": _on("level", "std range") + _on("climb", _SPREAD),
    },
    "collin": {
        "accelerometer": _on(
            "norm", "std peak_frequency range mean_crossing_rate mean peak_amplitude"
        ),
    },
}
