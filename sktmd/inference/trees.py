"""Decision trees, forests and LightGBM as ONNX graphs that take the same branches.

The stock converters lose the side to which scikit-learn sends NaN, and round LightGBM's float64
thresholds to the nearest float32, which moves the values beside them to the other branch.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import helper

OPSETS = {"": 17, "ai.onnx.ml": 3}
_IR_VERSION = 8  # the one that belongs to these operator sets


class Split(NamedTuple):
    """A node that sends a row left if its feature is at most the threshold."""

    feature: int = 0
    threshold: float = 0.0
    nan_goes_left: bool = False
    left: int = 0
    right: int = 0


# The nodes by number, the root first. A leaf holds what it adds to the score of each mode.
Tree = Mapping[int, Split | dict[int, float]]


def forest_graph(model: Any) -> onnx.ModelProto:
    """The probabilities of a scikit-learn tree or forest."""
    members = getattr(model, "estimators_", [model])
    trees = (dict(_sklearn_nodes(member.tree_, 1 / len(members))) for member in members)
    return _graph(trees, model, "NONE")


def _sklearn_nodes(tree: Any, weight: float) -> Iterator[tuple[int, Any]]:
    sides = tree.missing_go_to_left, tree.children_left, tree.children_right
    splits = map(Split, tree.feature, tree.threshold, *sides)
    for number, (split, shares) in enumerate(zip(splits, tree.value[:, 0], strict=True)):
        leaf = {mode: weight * shares[mode] for mode in np.flatnonzero(shares)}
        yield number, leaf if split.left < 0 else split


def lightgbm_graph(model: Any) -> onnx.ModelProto:
    """The probabilities of an ``LGBMClassifier``."""
    dump = model.booster_.dump_model()
    per_round = dump["num_tree_per_iteration"]
    trees = []
    for i, tree in enumerate(dump["tree_info"]):
        # Of two modes only the second is scored. Softmax against the first's 0 is the sigmoid.
        mode = i % per_round if per_round > 1 else 1
        trees.append(dict(_lightgbm_nodes(tree["tree_structure"], mode)))
    return _graph(trees, model, "SOFTMAX")


def _lightgbm_nodes(root: dict[str, Any], mode: int) -> Iterator[tuple[int, Any]]:
    numbers = count(1)
    waiting = [(0, root)]
    while waiting:
        number, node = waiting.pop()
        if "leaf_value" in node:
            yield number, {mode: node["leaf_value"]}
            continue
        if node["decision_type"] != "<=" or node["missing_type"] == "Zero":
            raise ValueError("categorical features and zero_as_missing are not supported")
        threshold, left, right = node["threshold"], next(numbers), next(numbers)
        # A feature that was never NaN in training has no side for it, and NaN counts as 0.
        nan_goes_left = node["default_left"] if node["missing_type"] == "NaN" else threshold >= 0
        yield number, Split(node["split_feature"], threshold, nan_goes_left, left, right)
        waiting += [(right, node["right_child"]), (left, node["left_child"])]


def round_down(thresholds: Any) -> np.ndarray:
    """The largest float32 at or under each threshold, which parts float32 values the same way."""
    largest = np.finfo(np.float32).max
    nearest = np.clip(thresholds, -float(largest), float(largest)).astype(np.float32)
    return np.where(nearest > np.asarray(thresholds), np.nextafter(nearest, -largest), nearest)


def _graph(trees: Iterable[Tree], model: Any, transform: str) -> onnx.ModelProto:
    lists: dict[str, list[Any]] = defaultdict(list)
    for tree_number, tree in enumerate(trees):
        for number, node in tree.items():
            split = node if isinstance(node, Split) else Split()
            lists["nodes_treeids"].append(tree_number)
            lists["nodes_nodeids"].append(number)
            lists["nodes_modes"].append("BRANCH_LEQ" if split is node else "LEAF")
            lists["nodes_featureids"].append(int(split.feature))
            lists["nodes_values"].append(float(split.threshold))
            lists["nodes_missing_value_tracks_true"].append(int(split.nan_goes_left))
            lists["nodes_truenodeids"].append(int(split.left))
            lists["nodes_falsenodeids"].append(int(split.right))
            for mode, score in () if isinstance(node, Split) else node.items():
                lists["target_treeids"].append(tree_number)
                lists["target_nodeids"].append(number)
                lists["target_ids"].append(int(mode))
                lists["target_weights"].append(float(score))
    lists["nodes_values"] = round_down(lists["nodes_values"]).tolist()

    n_modes = len(model.classes_)
    attributes: dict[str, Any] = {"n_targets": n_modes, "post_transform": transform, **lists}
    step = helper.make_node(
        "TreeEnsembleRegressor", ["X"], ["P"], domain="ai.onnx.ml", **attributes
    )
    features, probabilities = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None, width])
        for name, width in {"X": int(model.n_features_in_), "P": n_modes}.items()
    )
    return helper.make_model(
        helper.make_graph([step], "trees", [features], [probabilities]),
        opset_imports=[helper.make_opsetid(*opset) for opset in OPSETS.items()],
        ir_version=_IR_VERSION,
    )
