"""Trained steps as ONNX graphs, behind the interface of scikit-learn."""

from collections.abc import Iterator
from typing import Any, NoReturn

import numpy as np
import onnxruntime
from google.protobuf.message import Message
from sklearn.base import BaseEstimator, TransformerMixin

from sktmd.models.adapter import NanTolerantClassifier
from sktmd.models.tables import rows_to_predict

_BATCH_ROWS = 256  # nearest neighbours hold a distance from each of these to each training row


class Graph:
    """An ONNX graph from one float32 array to one array, row by row.

    Raises a ValueError if the graph would read other files.
    """

    def __init__(self, content: bytes) -> None:
        if _names_a_file(content):
            raise ValueError("one of its graphs points at another file")
        options = onnxruntime.SessionOptions()
        options.add_session_config_entry("session.load_model_format", "ONNX")  # as was checked
        options.intra_op_num_threads = 1  # callers run whole files or folds in parallel
        options.log_severity_level = 4  # errors are raised, and need not be printed too
        self.content = content
        self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def __call__(self, X: Any) -> np.ndarray:
        X = np.asarray(X, np.float32)
        batches = (X[i : i + _BATCH_ROWS] for i in range(0, len(X), _BATCH_ROWS))
        return np.concatenate([self._session.run(None, {self._input: x})[0] for x in batches])

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self.content,)  # a session cannot be pickled


def _names_a_file(content: bytes) -> bool:
    if b"location" not in content:  # the key under which a tensor must name its file
        return False
    import onnx  # which takes most of a second

    parts = _messages(onnx.ModelProto.FromString(content))
    tensors = (part for part in parts if isinstance(part, onnx.TensorProto))
    return any(tensor.data_location or tensor.external_data for tensor in tensors)


def _messages(message: Message) -> Iterator[Message]:
    """A protobuf message and all those inside it, since tensors also sit in nodes and subgraphs."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if isinstance(value, Message) else value:
                yield from _messages(part)


class OnnxStep(BaseEstimator):
    """A step that was trained elsewhere, and of which only the graph remains."""

    graph_: Graph

    def fit(self, X: Any, y: Any = None) -> NoReturn:
        """Refuse, since a graph does not tell how it was trained."""
        raise TypeError(
            "A model from a model file cannot be trained again. Train a new one, such as "
            "sktmd.make_detector()."
        )


class OnnxTransformer(TransformerMixin, OnnxStep):
    """A graph from a table to a table, such as an imputer or a scaler."""

    names_: np.ndarray

    def transform(self, X: Any) -> np.ndarray:
        """The graph's table."""
        return self.graph_(X)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The names of the columns."""
        return self.names_


class OnnxClassifier(NanTolerantClassifier, OnnxStep):
    """A graph from features to probabilities or, if the classifier had none, to labels."""

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each mode, shape (rows, modes). A plain label counts as certain."""
        return as_probabilities(self.graph_(X), self.classes_)


class OnnxNetwork(OnnxClassifier):
    """One of sktmd's networks, which answer a row without data with the class prior."""

    columns_: np.ndarray
    class_prior_: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        """The probability of each mode, shape (rows, modes)."""
        rows = rows_to_predict(np.asarray(X)[:, self.columns_])
        return np.where(rows[:, None], super().predict_proba(X), self.class_prior_)


def as_probabilities(output: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """A graph's labels, or its float32 probabilities, as float64 rows that add up to 1."""
    table = (output[:, None] == classes if output.ndim == 1 else output).astype(float)
    return table / table.sum(axis=1, keepdims=True)
