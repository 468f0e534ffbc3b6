"""What the networks share: the one place that loads TensorFlow and talks to scikeras."""

import os
from collections.abc import Iterator
from functools import cache
from itertools import count
from math import ceil
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state, gen_batches

from sktmd.models.adapter import NanTolerantClassifier
from sktmd.models.tables import check_table, check_training_table, check_weights, weigh_modes
from sktmd.recording.rows import check_positive

MIN_BATCHES = 16
_PREDICTION_ROWS = 1024


@cache
def load_keras() -> Any:
    """Import Keras, without TensorFlow's start-up messages unless the user asked for them."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # its notice ignores the log level
    import keras

    return keras


class Layers:
    """Makes Keras layers with explicit seeds, so that fits in other threads cannot disturb them."""

    def __init__(self, first_seed: int) -> None:
        self.keras = load_keras()
        self._seeds: Iterator[int] = count(first_seed)

    def trainable(self, kind: str, *sizes: Any, activation: str = "relu", **options: Any) -> Any:
        """A layer with weights, by its name in ``keras.layers``."""
        for part in ("depthwise", "pointwise") if "Separable" in kind else ("kernel",):
            seed = next(self._seeds)
            options[f"{part}_initializer"] = self.keras.initializers.GlorotUniform(seed)
        return getattr(self.keras.layers, kind)(*sizes, activation=activation, **options)

    def dropout(self, rate: float) -> Any:
        """A dropout layer."""
        return self.keras.layers.Dropout(rate, seed=next(self._seeds))


class NetworkClassifier(NanTolerantClassifier):
    """A Keras network that ends in dropout, a dense layer and softmax.

    A subclass adds the layers before these in ``_body``. All scaling and filling of NaN happens
    in the graph, so that ``network_`` alone is the whole fitted model.
    """

    _input_options: ClassVar[dict[str, Any]] = {}
    _counts: ClassVar[tuple[str, ...]] = ("filters", "kernel_size", "pool_size", "units", "epochs")

    def _body(self, layers: Layers, inputs: Any, X: np.ndarray) -> Any:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Build the network and train it."""
        self._check_parameters()
        X, y = check_training_table(self, X, y, **self._input_options)
        weights = weigh_modes(y, check_weights(sample_weight, len(y)), self.class_weight)
        random = check_random_state(self.random_state)
        layers = Layers(random.randint(2**30))
        keras = layers.keras

        inputs = keras.Input(X.shape[1:])
        hidden = layers.dropout(self.dropout)(self._body(layers, inputs, X))
        hidden = layers.trainable("Dense", self.units)(hidden)
        outputs = layers.trainable("Dense", len(self.classes_), activation="softmax")(hidden)

        # Shuffled here, since Keras shuffles with a seed that the whole process shares.
        order = random.permutation(len(y))
        modes = np.searchsorted(self.classes_, y)
        self.loss_curve_ = self._train(
            keras.Model(inputs, outputs), X[order].astype(np.float32), modes[order], weights[order]
        )
        self.network_ = keras.Model(inputs, outputs)  # the same layers, without the optimizer
        return self

    def _train(
        self, network: Any, X: np.ndarray, y: np.ndarray, weights: np.ndarray
    ) -> list[float]:
        from scikeras.wrappers import KerasClassifier

        # A small table would otherwise get too few updates to learn anything.
        batch_size = int(min(self.batch_size, ceil(len(y) / MIN_BATCHES)))
        batches = ceil(len(y) / batch_size)
        optimizers = load_keras().optimizers
        rate = optimizers.schedules.CosineDecay(float(self.learning_rate), batches * self.epochs)
        loss = "sparse_categorical_crossentropy"
        network.compile(optimizers.Adam(rate), loss, steps_per_execution=batches, jit_compile=False)
        wrapper = KerasClassifier(
            network, loss=loss, batch_size=batch_size, epochs=self.epochs, shuffle=False, verbose=0
        )
        return wrapper.fit(X, y, sample_weight=weights).history_["loss"]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each mode, shape (rows, modes)."""
        X = check_table(self, X, **self._input_options).astype(np.float32)
        if X.shape[1:] != (shape := self.network_.input_shape[1:]):
            raise ValueError(f"The network takes rows of the shape {shape}, but got {X.shape[1:]}.")
        # A direct call, since Keras's predict first spends 50 ms on building a data set.
        parts = [self.network_(X[rows]) for rows in gen_batches(len(X), _PREDICTION_ROWS)]
        result = np.concatenate(parts, dtype=np.float64)
        return result / result.sum(axis=1, keepdims=True)

    def _check_parameters(self) -> None:
        check_positive(learning_rate=self.learning_rate)
        for name in (*self._counts, "batch_size"):
            if not isinstance(value := getattr(self, name), Integral) or value < 1:
                raise ValueError(f"{name} must be a whole number above 0, but is {value!r}.")
        if not isinstance(self.dropout, Real) or not 0 <= float(self.dropout) < 1:
            raise ValueError(f"dropout must be at least 0 and below 1, but is {self.dropout!r}.")
