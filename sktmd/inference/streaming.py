"""Live detection: samples in, finished rows out."""

import warnings
from math import floor, inf, isfinite
from typing import Any

import numpy as np
import pandas as pd

from sktmd.inference.detect import rows_at
from sktmd.inference.model_file import as_model
from sktmd.inference.stages import Stages
from sktmd.recording.cache import private_cache
from sktmd.recording.modes import NO_DATA
from sktmd.recording.recording import Recording
from sktmd.recording.rows import check_positive, covered_spans, split_spans
from sktmd.recording.samples import Samples, clean_samples
from sktmd.recording.sensors import check_sensor

_SPARE_SAMPLES = 16  # what counts as a gap depends on the usual step, which takes samples to tell


class StreamingDetector:
    """Take samples as they come, and give each row's mode once later samples cannot change it.

    It keeps only as much signal as the model's windows need, and runs the model's own featurizers
    on that, so the rows are those that the model predicts for the whole recording.

    Parameters
    ----------
    model : classifier or path, optional
        A trained pipeline or a model file. By default the shipped causal model.
    step_s : float, default=5.0
        The length of a row.
    max_delay_s : float, default=10.0
        How long after its end a row may wait, on the samples' clock. It waits this long only for
        a sensor that is absent or behind. A model that looks further ahead is refused.

    Attributes
    ----------
    sensors : tuple of str
        The sensors that the model reads. Samples of others are ignored.
    lookahead_s : float
        How much signal the model needs after a row's end, which is the least delay.
    """

    def __init__(
        self, model: Any = None, *, step_s: float = 5.0, max_delay_s: float = 10.0
    ) -> None:
        check_positive(step_s=step_s, max_delay_s=max_delay_s)
        self._stages = Stages(as_model(model, causal=True))
        self._past_s, self.lookahead_s = self._stages.context()
        if self._stages.smoother is not None and not self._stages.smoother.causal:
            raise ValueError(
                "This model smooths each row with all the later ones, which a stream cannot wait "
                "for. Use make_detector(causal=True), or SmoothedClassifier(..., causal=True)."
            )
        if self.lookahead_s > max_delay_s:
            raise ValueError(
                f"This model looks {self.lookahead_s:g} s ahead, but max_delay_s is "
                f"{max_delay_s:g}. Raise that, or lower the featurizers' lookahead_s."
            )
        self.sensors, self.step_s, self.max_delay_s = self._stages.inputs, step_s, max_delay_s
        self._chunks: dict[str, list[Samples]] = {}
        self._latest = dict.fromkeys(self.sensors, -inf)
        self._now = -inf  # the latest time at which any chunk began
        self._done = -inf  # all rows up to this time have been returned
        self._no_rows = self._label(np.empty((0, 2)), np.empty((0, len(self._stages.classes))))

    def update(self, **sensors: Any) -> pd.DataFrame:
        """Add samples, and return the rows that have become final.

        Parameters
        ----------
        **sensors : (time, values) or None
            Any number of new samples of any sensors, as for :class:`Recording`, on one clock.

        Returns
        -------
        rows : DataFrame
            ``start`` and ``end`` in seconds, ``mode`` and ``confidence``; often empty. A gap has no
            rows, and a row with too little signal for any feature has the mode ``"no data"``.
        """
        for sensor, chunk in self._check(sensors).items():
            self._chunks.setdefault(sensor, []).append(chunk)
            self._latest[sensor] = max(self._latest[sensor], chunk.time[-1])
            # Not the chunk's end: other sensors' samples of the same time may be in the next call.
            self._now = max(self._now, chunk.time[0])
        final = max(min(self._latest.values()) - self.lookahead_s, self._now - self.max_delay_s)
        return self._advance(floor(final / self.step_s) * self.step_s if isfinite(final) else final)

    def flush(self) -> pd.DataFrame:
        """Return the rows that are still waiting, as if the recording ended here.

        Returns
        -------
        rows : DataFrame
            As from :meth:`update`, which may be called again when the recording goes on.
        """
        return self._advance(inf)

    def _check(self, sensors: dict[str, Any]) -> dict[str, Samples]:
        """The usable chunks. All are checked first, so that a refused call changes nothing."""
        chunks = {}
        for sensor, data in sensors.items():
            check_sensor(sensor)
            if data is None or sensor not in self.sensors:
                continue
            chunk = clean_samples(sensor, data)[0]
            if not len(chunk.time):
                continue
            if chunk.time[0] < self._latest[sensor] - self.max_delay_s:
                raise ValueError(
                    f"The time of the {sensor} went back from {self._latest[sensor]:.3f} to "
                    f"{chunk.time[0]:.3f} s. Start a new StreamingDetector for a new recording."
                )
            if chunk.time[0] < self._done - self.step_s:
                warnings.warn(
                    f"Samples of the {sensor} came after their rows had been returned without "
                    "them. Give the sensors in step with each other, or raise max_delay_s.",
                    stacklevel=3,
                )
            chunks[sensor] = chunk
        return chunks

    def _advance(self, until: float) -> pd.DataFrame:
        """Predict the rows from the last one returned up to ``until``."""
        if until <= self._done or not self._chunks:
            return self._no_rows.copy()
        tails: dict[str, Any] = {sensor: _join(chunks) for sensor, chunks in self._chunks.items()}
        recording = Recording(name="stream", **tails)
        spans = covered_spans(self._stages.trained_part(recording))
        times = split_spans(spans.clip(self._done, until), self.step_s)
        rows = self._predict(recording, times) if len(times) else self._no_rows.copy()
        self._done = until if until < inf else times[:, 1].max(initial=self._done)
        keep_from = self._done - self._past_s
        self._chunks = {s: [_since(recording.samples(s), keep_from)] for s in recording.sensors}
        return rows

    def _predict(self, recording: Recording, times: np.ndarray) -> pd.DataFrame:
        with private_cache():  # no tail is ever asked for twice
            return self._label(times, self._stages.predict(rows_at(recording, times)))

    def _label(self, times: np.ndarray, table: np.ndarray) -> pd.DataFrame:
        confidence = table.max(axis=1)
        modes = self._stages.classes.astype(object)[table.argmax(axis=1)]
        modes[np.isnan(confidence)] = NO_DATA
        unsure = confidence < self._stages.threshold
        modes[unsure], confidence[unsure] = self._stages.unknown, np.nan
        columns = {"start": times[:, 0], "end": times[:, 1], "mode": pd.Series(modes, dtype=object)}
        return pd.DataFrame({**columns, "confidence": confidence})


def _join(chunks: list[Samples]) -> tuple[np.ndarray, np.ndarray]:
    return np.concatenate([c.time for c in chunks]), np.concatenate([c.values for c in chunks])


def _since(samples: Samples, time: float) -> Samples:
    first = max(0, int(np.searchsorted(samples.time, time)) - _SPARE_SAMPLES)
    return Samples(samples.time[first:].copy(), samples.values[first:].copy(), samples.min_gap_s)
