"""From a trained classifier or transformer of tables to an ONNX graph."""

from typing import Any

import onnx
import skl2onnx
from lightgbm import LGBMClassifier
from skl2onnx.common.data_types import FloatTensorType
from sklearn.base import is_classifier
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from sktmd.inference.trees import OPSETS, forest_graph, lightgbm_graph
from sktmd.models.neural import NetworkClassifier


def to_onnx(step: Any) -> onnx.ModelProto:
    """A graph of ``predict_proba``, or else of ``predict`` or ``transform``, on float32 rows."""
    if isinstance(step, NetworkClassifier):
        return _network_graph(step.network_)
    if isinstance(step, LGBMClassifier):
        return lightgbm_graph(step)
    if isinstance(step, DecisionTreeClassifier | RandomForestClassifier | ExtraTreesClassifier):
        return forest_graph(step)
    return _sklearn_graph(step)


def _network_graph(network: Any) -> onnx.ModelProto:
    import tensorflow as tf
    import tf2onnx

    signature = [tf.TensorSpec(network.input_shape, tf.float32, "X")]
    function = tf.function(lambda X: network(X, training=False), autograph=False)
    return tf2onnx.convert.from_function(function, signature, opset=OPSETS[""])[0]


def _sklearn_graph(step: Any) -> onnx.ModelProto:
    options: dict[str, Any] = {}
    if is_classifier(step) and hasattr(step, "predict_proba"):
        options["zipmap"] = False
    if isinstance(step, KNeighborsClassifier) and step.effective_metric_ == "euclidean":
        options["optim"] = "cdist"  # one operator in place of a loop over the training rows
    inputs = [("X", FloatTensorType([None, step.n_features_in_]))]
    model = skl2onnx.convert_sklearn(
        step, type(step).__name__, inputs, target_opset=OPSETS, options={id(step): options}
    )
    # A classifier's graph gives labels first, and then probabilities or mere scores.
    if hasattr(step, "predict_proba"):
        del model.graph.output[0]
    del model.graph.output[1:]
    return model
