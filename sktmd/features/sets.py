"""The named feature sets of ``WindowFeaturizer``, for each sensor."""


def _on(signals: str, features: str) -> list[str]:
    return [f"{signal}_{feature}" for signal in signals.split() for feature in features.split()]


_STATISTICS = "mean std variance median min max range iqr kurtosis skewness rms"
_TIME = "integral double_integral autocorrelation mean_crossing_rate"
_FFT = "fft_dc fft_1hz fft_2hz fft_3hz fft_4hz fft_5hz fft_6hz"
_SPECTRUM = "spectral_energy spectral_entropy peak_frequency wavelet_entropy wavelet_magnitude"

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
    "collin": {
        "accelerometer": _on(
            "norm", "std peak_frequency range mean_crossing_rate mean peak_amplitude"
        ),
    },
}
