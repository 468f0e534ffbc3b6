"""The network that MSTMD trains on raw samples."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from sklearn.utils import Tags

from sktmd.models.neural import Layers, NetworkClassifier, Scaling


class RawCNN(NetworkClassifier):
    """A convolutional network for the output of :class:`RawWindows`.

    Each channel is standardised and passes two convolutions of its own. A sensor's channels are
    then joined for a third, and all sensors for dropout, a dense layer and softmax. Max pooling
    follows each convolution. NaN becomes the channel's training mean.

    Parameters
    ----------
    sensor_channels : sequence of int, optional
        How many channels each sensor has, in order. By default three each, with any that remain
        as the last sensor: (3, 3, 3, 1) for the ten of :class:`RawWindows`.
    filters : int, default=8
        For each channel. The convolution that joins a sensor has twice as many.
    kernel_size : int, default=5
    pool_size : int, default=4
    dropout : float, default=0.2
    units : int, default=64
        The width of the hidden dense layer.
    learning_rate : float, default=0.01
        Adam's first rate. It falls to 0 along a half cosine.
    epochs : int, default=10
    batch_size : int, default=128
        It is lowered where an epoch would have under 16 batches.
    class_weight : "balanced", dict or None, default="balanced"
        How much each mode counts.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (modes,)
    class_prior_ : ndarray of shape (modes,)
        Each mode's share of the training rows, and the answer for a row that is all NaN.
    columns_ : ndarray of int
        The positions of the channels that had values in training. The others are ignored.
    network_ : keras.Model
        From float32 samples, unscaled and with NaN, to probabilities.
    loss_curve_ : list of float
        The training loss of each epoch.
    """

    _input_options: ClassVar[dict[str, Any]] = {"allow_nd": True}

    def __init__(
        self,
        *,
        sensor_channels: Sequence[int] | None = None,
        filters: int = 8,
        kernel_size: int = 5,
        pool_size: int = 4,
        dropout: float = 0.2,
        units: int = 64,
        learning_rate: float = 0.01,
        epochs: int = 10,
        batch_size: int = 128,
        class_weight: Any = "balanced",
        random_state: Any = None,
    ) -> None:
        self.sensor_channels = sensor_channels
        self.filters = filters
        self.kernel_size = kernel_size
        self.pool_size = pool_size
        self.dropout = dropout
        self.units = units
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.class_weight = class_weight
        self.random_state = random_state

    def _scaling(self, X: np.ndarray) -> Scaling:
        if X.ndim != 3:
            raise ValueError(
                f"RawCNN takes an array of shape (rows, channels, samples), but got {X.shape}. Put "
                "sktmd.RawWindows() before it, or use sktmd.SensorCNN for a table of features."
            )
        over: dict[str, Any] = {"axis": (0, 2), "keepdims": True}
        # Float32 sums of a million pressures would lose the deviation.
        mean, deviation = (f(X, dtype=np.float64, **over) for f in (np.nanmean, np.nanstd))
        return Scaling(np.nanmin(X, **over), mean, np.nanmax(X, **over), deviation)

    def _body(self, layers: Layers, scaled: Any) -> Any:
        keras, sensors = layers.keras, self._group_channels(scaled.shape[1])

        def convolve(signal: Any, filters: int) -> Any:
            layer = layers.trainable("Conv1D", filters, self.kernel_size, padding="same")
            return keras.layers.MaxPooling1D(int(self.pool_size), padding="same")(layer(signal))

        scaled = keras.layers.Permute((2, 1))(scaled)
        parts = []
        for channels in sensors:
            axes = [scaled[:, :, at : at + 1] for at in channels]
            axes = [convolve(convolve(axis, self.filters), self.filters) for axis in axes]
            parts.append(convolve(keras.ops.concatenate(axes, axis=2), 2 * self.filters))
        return keras.layers.Flatten()(keras.ops.concatenate(parts, axis=2))

    def _group_channels(self, n_channels: int) -> list[list[int]]:
        """The channels of each sensor, without those that training never saw."""
        if self.sensor_channels is None:
            cuts = np.arange(3, n_channels, 3)
        elif np.sum(self.sensor_channels) == n_channels:
            cuts = np.cumsum(self.sensor_channels)
        else:
            raise ValueError(
                f"sensor_channels must add up to the {n_channels} channels of X, but is "
                f"{self.sensor_channels!r}."
            )
        groups = (np.intersect1d(g, self.columns_) for g in np.split(np.arange(n_channels), cuts))
        return [group.tolist() for group in groups if len(group)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags
