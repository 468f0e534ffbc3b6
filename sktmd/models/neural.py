"""What the networks share: the one place that loads TensorFlow and talks to scikeras."""

import os
from collections.abc import Iterator
from functools import cache
from itertools import count
from math import ceil
from numbers import Integral, Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.utils import check_random_state, gen_batches

from sktmd.models.adapter import NanTolerantClassifier
from sktmd.models.tables import (
    check_table,
    check_training_table,
    check_weights,
    filled_columns,
    mode_shares,
    rows_to_predict,
    rows_to_train,
    weigh_modes,
)
from sktmd.recording.rows import check_positive

MIN_BATCHES = 16
_PREDICTION_ROWS = 1024


@cache
def load_keras() -> Any:
    """Import Keras, without TensorFlow's start-up messages unless the user asked for them."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # its notice ignores the log level
    if threads := os.environ.get("OMP_NUM_THREADS"):  # a joblib or Dask worker's share of the cores
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", threads)
        os.environ.setdefault("TF_NUM_INTEROP_THREADS", threads)
    import keras

    return keras


class Scaling(NamedTuple):
    """Takes NaN to ``centre``, clips to ``low`` and ``high``, and scales about ``centre``."""

    low: np.ndarray
    centre: np.ndarray
    high: np.ndarray
    unit: np.ndarray

    def apply(self, ops: Any, X: Any) -> Any:
        """Scale an array with ``numpy`` as ``ops``, or a tensor with ``keras.ops``."""
        low, centre, high, unit = (part.astype(np.float32) for part in self)
        clipped = ops.minimum(ops.maximum(ops.where(ops.isnan(X), centre, X), low), high)
        return (clipped - centre) / np.where(unit > 0, unit, np.float32(1))


class Layers:
    """Makes Keras layers with explicit seeds, so that fits in other threads cannot disturb them."""

    def __init__(self, first_seed: int) -> None:
        self.keras = load_keras()
        self._seeds: Iterator[int] = count(first_seed)

    def trainable(self, kind: str, *sizes: int, activation: str = "relu", **options: Any) -> Any:
        """A layer with weights, by its name in ``keras.layers``."""
        for part in ("depthwise", "pointwise") if "Separable" in kind else ("kernel",):
            seed = next(self._seeds)
            options[f"{part}_initializer"] = self.keras.initializers.GlorotUniform(seed)
        return getattr(self.keras.layers, kind)(*map(int, sizes), activation=activation, **options)

    def dropout(self, rate: float) -> Any:
        """A dropout layer."""
        return self.keras.layers.Dropout(rate, seed=next(self._seeds))


class NetworkClassifier(NanTolerantClassifier):
    """A Keras network that ends in dropout, a dense layer and softmax.

    A subclass gives the scaling and the layers before these. Scaling and the filling of NaN are
    part of the graph, so that ``network_`` can be exported alone.
    """

    _input_options: ClassVar[dict[str, Any]] = {}
    _counts: ClassVar[tuple[str, ...]] = ("filters", "kernel_size", "pool_size", "units", "epochs")

    def _scaling(self, X: np.ndarray) -> Scaling:
        raise NotImplementedError

    def _body(self, layers: Layers, scaled: Any) -> Any:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Build the network and train it."""
        self._check_parameters()
        X, y = check_training_table(self, X, y, **self._input_options)
        weights = check_weights(sample_weight, len(y))
        random = check_random_state(self.random_state)
        # Shuffled here, since Keras shuffles with a seed that the whole process shares.
        rows = random.permutation(np.flatnonzero(rows_to_train(X, y, weights)))
        self.class_prior_ = mode_shares(y, weights)
        X, y = X[rows].astype(np.float32, copy=False), y[rows]
        weights = weigh_modes(y, weights[rows], self.class_weight)
        self.columns_ = filled_columns(X)
        X[:, np.setdiff1d(range(X.shape[1]), self.columns_)] = 0  # so clipping silences them
        scaling = self._scaling(X)

        layers = Layers(random.randint(2**30))
        keras = layers.keras
        scaled = keras.Input(X.shape[1:])
        hidden = layers.dropout(float(self.dropout))(self._body(layers, scaled))
        hidden = layers.trainable("Dense", self.units)(hidden)
        outputs = layers.trainable("Dense", len(self.classes_), activation="softmax")(hidden)
        self.loss_curve_ = self._train(
            keras.Model(scaled, outputs),
            scaling.apply(np, X),  # scikeras refuses NaN
            np.searchsorted(self.classes_, y),
            weights,
        )
        # A new model of the same layers leaves the optimizer's state out of a pickle.
        inputs, trained = keras.Input(X.shape[1:]), keras.Model(scaled, outputs)
        self.network_ = keras.Model(inputs, trained(scaling.apply(keras.ops, inputs)))
        return self

    def _train(
        self, network: Any, X: np.ndarray, y: np.ndarray, weights: np.ndarray
    ) -> list[float]:
        from scikeras.wrappers import KerasClassifier

        # A small table would otherwise get too few updates to learn anything.
        batch_size = int(min(self.batch_size, ceil(len(y) / MIN_BATCHES)))
        batches, epochs = ceil(len(y) / batch_size), int(self.epochs)
        optimizers = load_keras().optimizers
        rate = optimizers.schedules.CosineDecay(float(self.learning_rate), batches * epochs)
        loss = "sparse_categorical_crossentropy"
        network.compile(optimizers.Adam(rate), loss, steps_per_execution=batches, jit_compile=False)
        wrapper = KerasClassifier(
            network, loss=loss, batch_size=batch_size, epochs=epochs, shuffle=False, verbose=0
        )
        return wrapper.fit(X, y, sample_weight=weights).history_["loss"]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each mode, shape (rows, modes)."""
        X = check_table(self, X, **self._input_options).astype(np.float32)
        if X.shape[1:] != (shape := self.network_.input_shape[1:]):
            raise ValueError(f"The network takes rows of the shape {shape}, but got {X.shape[1:]}.")
        rows = rows_to_predict(X[:, self.columns_])
        # A direct call, since Keras's predict first spends 50 ms on building a data set.
        parts = [self.network_(X[batch]) for batch in gen_batches(len(X), _PREDICTION_ROWS)]
        result = np.concatenate(parts, dtype=np.float64)
        return np.where(rows[:, None], result / result.sum(axis=1)[:, None], self.class_prior_)

    def _check_parameters(self) -> None:
        check_positive(learning_rate=self.learning_rate)
        for name in (*self._counts, "batch_size"):
            if not isinstance(value := getattr(self, name), Integral) or value < 1:
                raise ValueError(f"{name} must be a whole number above 0, but is {value!r}.")
        if not isinstance(self.dropout, Real) or not 0 <= float(self.dropout) < 1:
            raise ValueError(f"dropout must be at least 0 and below 1, but is {self.dropout!r}.")
