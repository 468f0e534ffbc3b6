"""The network that MSTMD trains on one sensor's features."""

from math import ceil, sqrt
from typing import Any

import numpy as np

from sktmd.models.neural import Layers, NetworkClassifier, Scaling
from sktmd.models.tables import check_choice

CONVOLUTIONS = {
    "standard": "Conv2D",
    "separable": "SeparableConv2D",
    "transposed": "Conv2DTranspose",
}
MIN_CONVOLVED_FEATURES = 64


class SensorCNN(NetworkClassifier):
    """A small convolutional network for a table of features, as in MSTMD.

    Each feature is clipped to its training range, divided by that range, and centred on its median,
    which also stands in for NaN. The features are laid out on a square padded with zeros. Then
    come one convolution, max pooling, dropout, a dense layer and softmax. With few features a
    dense layer takes the place of convolution and pooling. The first ``fit`` imports TensorFlow.

    Parameters
    ----------
    convolution : {"auto", "standard", "separable", "transposed", None}, default="auto"
        ``None`` gives dense layers only. ``"auto"`` is ``"standard"`` from 64 features on, and
        ``None`` below.
    filters : int, default=52
    kernel_size : int, default=3
        The side of each filter.
    pool_size : int, default=2
    dropout : float, default=0.2
    units : int, default=64
        The width of each hidden dense layer.
    learning_rate : float, default=0.01
        Adam's first rate. It falls to 0 along a half cosine.
    epochs : int, default=10
        The paper has 30.
    batch_size : int, default=128
        The paper has 12. It is lowered where an epoch would have under 16 batches.
    class_weight : "balanced", dict or None, default="balanced"
        How much each mode counts.
    random_state : int, RandomState or None, default=None

    Attributes
    ----------
    classes_ : ndarray of shape (modes,)
    class_prior_ : ndarray of shape (modes,)
        Each mode's share of the training rows, and the answer for a row that is all NaN.
    columns_ : ndarray of int
        The positions of the columns that had values in training. The others are ignored.
    network_ : keras.Model
        From float32 features, unscaled and with NaN, to probabilities.
    loss_curve_ : list of float
        The training loss of each epoch.
    """

    def __init__(
        self,
        *,
        convolution: str | None = "auto",
        filters: int = 52,
        kernel_size: int = 3,
        pool_size: int = 2,
        dropout: float = 0.2,
        units: int = 64,
        learning_rate: float = 0.01,
        epochs: int = 10,
        batch_size: int = 128,
        class_weight: Any = "balanced",
        random_state: Any = None,
    ) -> None:
        self.convolution = convolution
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

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_choice("convolution", self.convolution, ("auto", *CONVOLUTIONS, None))

    def _scaling(self, X: np.ndarray) -> Scaling:
        low, median, high = np.nanquantile(X, [0, 0.5, 1], axis=0, keepdims=True)
        return Scaling(low, median, high, high - low)

    def _body(self, layers: Layers, scaled: Any) -> Any:
        keras, n_features = layers.keras, scaled.shape[1]
        kind = self.convolution
        if kind == "auto":
            kind = "standard" if n_features >= MIN_CONVOLVED_FEATURES else None
        if kind is None:
            return layers.trainable("Dense", self.units)(scaled)

        side = max(ceil(sqrt(n_features)), int(self.kernel_size))
        padded = keras.ops.pad(scaled, [[0, 0], [0, side**2 - n_features]])
        square = keras.layers.Reshape((side, side, 1))(padded)
        maps = layers.trainable(CONVOLUTIONS[kind], self.filters, self.kernel_size)(square)
        # Without padding, pooling an odd side would lose the features at the square's edge.
        pooled = keras.layers.MaxPooling2D(int(self.pool_size), padding="same")(maps)
        return keras.layers.Flatten()(pooled)
