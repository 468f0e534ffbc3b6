"""A trained model as plain data that JSON can hold, and back.

Numbers, text, None and lists stand for themselves. Anything else is an object that says what it
is: ``{"tuple": [...]}``, ``{"dict": [[key, value], ...]}``, ``{"array": [...], "dtype": ...}``,
``{"graph": file name}`` or ``{"class": name, "parameters": {...}, "fitted": {...}}``.
"""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.pipeline import FeatureUnion, Pipeline

from sktmd.features.cell import CellTowerFeaturizer
from sktmd.features.raw import RawWindows
from sktmd.features.turn_stop import TurnStopFeaturizer
from sktmd.features.window import WindowFeaturizer
from sktmd.inference.graph import Graph, OnnxClassifier, OnnxNetwork, OnnxTransformer
from sktmd.inference.stages import predicting_steps
from sktmd.models.abstaining import AbstainingClassifier
from sktmd.models.adapter import AdaptedClassifier
from sktmd.models.neural import NetworkClassifier
from sktmd.models.smoothing import SmoothedClassifier
from sktmd.models.voting import SensorVotingClassifier
from sktmd.preprocessing.gravity import GravityRemover

# All that a file can ask to have built. Files in use hold these names, and those of the classes'
# parameters and fitted attributes, so none of them may change.
CLASSES: dict[str, Any] = {
    "Pipeline": Pipeline,
    "FeatureUnion": FeatureUnion,
    "GravityRemover": GravityRemover,
    "WindowFeaturizer": WindowFeaturizer,
    "TurnStopFeaturizer": TurnStopFeaturizer,
    "CellTowerFeaturizer": CellTowerFeaturizer,
    "RawWindows": RawWindows,
    "AdaptedClassifier": AdaptedClassifier,
    "SensorVotingClassifier": SensorVotingClassifier,
    "SmoothedClassifier": SmoothedClassifier,
    "AbstainingClassifier": AbstainingClassifier,
    "OnnxClassifier": OnnxClassifier,
    "OnnxNetwork": OnnxNetwork,
    "OnnxTransformer": OnnxTransformer,
}
_NAMES = {kind: name for name, kind in CLASSES.items()}
_TRAINING_PARAMETERS = {"estimator", "class_weight", "random_state", "cv", "sensors"}
_UNION_PARAMETERS = ("transformer_list", "transformer_weights", "verbose_feature_names_out")


class StepError(ValueError):
    """A step that a model file cannot hold."""

    def __init__(self, place: str, step: Any, reason: str) -> None:
        what = type(step).__name__
        super().__init__(
            f"Cannot save {f'the step {place!r} ({what})' if place else what}: {reason}. "
            "Replace it, or keep this model with joblib.dump."
        )


class Original(NamedTuple):
    """A trained step that became a graph, and its place in the model."""

    place: str
    step: Any


class Describer:
    """Turns a model into plain data, and collects its graphs by file name."""

    def __init__(self) -> None:
        self.graphs: dict[str, bytes] = {}
        self.originals: dict[str, Original] = {}

    def describe(self, step: Any, place: str = "") -> dict[str, Any]:
        """The class, parameters and fitted attributes of a step and of all steps in it."""
        step = getattr(step, "best_estimator_", step)
        if isinstance(step, Pipeline):
            name, parameters, fitted = "Pipeline", {"steps": predicting_steps(step)}, {}
        elif type(step) in _NAMES:
            name, parameters = _NAMES[type(step)], _parameters(step)
            fitted = {key: value for key, value in vars(step).items() if _is_fitted_name(key)}
        else:
            name, fitted = self._convert(step, place)
            parameters = {}
        try:
            return {
                "class": name,
                "parameters": {k: self._plain(v, place) for k, v in parameters.items()},
                "fitted": {k: self._plain(v, place) for k, v in fitted.items()},
            }
        except TypeError as error:
            raise StepError(place, step, str(error)) from None

    def _convert(self, step: Any, place: str) -> tuple[str, dict[str, Any]]:
        from sktmd.inference.convert import to_onnx  # the converters take seconds to import

        try:
            graph = Graph(to_onnx(step).SerializeToString())
            if is_classifier(step):
                name, fitted = "OnnxClassifier", {"classes_": step.classes_}
            else:
                name, fitted = "OnnxTransformer", {"names_": step.get_feature_names_out()}
        except Exception as error:  # each converter has its own exceptions
            reason = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
            raise StepError(place, step, f"it does not convert to ONNX ({reason})") from error
        if isinstance(step, NetworkClassifier):
            name = "OnnxNetwork"
            fitted |= {"columns_": step.columns_, "class_prior_": step.class_prior_}
        self.originals[self._next_file()] = Original(place, step)
        return name, {"graph_": graph, **fitted}

    def _next_file(self) -> str:
        return f"graph-{len(self.graphs)}.onnx"

    def _plain(self, value: Any, place: str) -> Any:
        match value:
            case np.generic():
                return value.item()
            case None | bool() | int() | float() | str():
                return value
            case np.ndarray():
                return {"array": self._plain(value.tolist(), place), "dtype": value.dtype.str}
            case list():
                return [self._plain(item, place) for item in value]
            case (str(name), BaseEstimator() as step):
                return {"tuple": [name, self.describe(step, _inside(place, name))]}
            case tuple():
                return {"tuple": self._plain(list(value), place)}
            case Mapping():
                pairs = [
                    [self._plain(k, place), self._plain(v, _inside(place, k))]
                    for k, v in value.items()
                ]
                return {"dict": pairs}
            case Graph():
                self.graphs[file := self._next_file()] = value.content
                return {"graph": file}
            case _ if hasattr(value, "fit"):
                return self.describe(value, place)
        label = getattr(value, "__name__", type(value).__name__)
        raise TypeError(f"it holds {label!r}, and a model file holds no Python code or objects")


def _inside(place: str, name: Any) -> str:
    return f"{place}__{name}" if place else str(name)


def _is_fitted_name(name: str) -> bool:
    return name.endswith("_") and not name.startswith("_")


def _parameters(step: Any) -> dict[str, Any]:
    """The parameters that matter once a step is trained."""
    parameters = step.get_params(deep=False)
    if isinstance(step, FeatureUnion):  # no others, since they vary with scikit-learn's version
        return {name: parameters[name] for name in _UNION_PARAMETERS}
    if isinstance(step, WindowFeaturizer):  # a named set may change, and this model must not
        return parameters | {"features": list(step._items())}
    if is_classifier(step):
        return {
            name: value
            for name, value in parameters.items()
            if name not in _TRAINING_PARAMETERS and not hasattr(value, "fit")
        }
    return parameters


def rebuild(data: Any, graphs: Mapping[str, Graph]) -> Any:
    """The model, or the value, that a :class:`Describer` turned into ``data``."""
    match data:
        case list():
            return [rebuild(item, graphs) for item in data]
        case {"tuple": items}:
            return tuple(rebuild(items, graphs))
        case {"dict": pairs}:
            return dict(rebuild(pairs, graphs))
        case {"array": items, "dtype": str(dtype)}:
            return np.array(items, dtype)
        case {"graph": file}:
            return graphs[file]
        case {"class": name, "parameters": dict(parameters), "fitted": dict(fitted)}:
            parameters, fitted = (
                {key: rebuild(value, graphs) for key, value in part.items()}
                for part in (parameters, fitted)
            )
            return _build(name, parameters, fitted)
        case dict():
            raise ValueError(f"it has an entry of the unknown form {list(data)}")
    return data


def _build(name: str, parameters: dict[str, Any], fitted: dict[str, Any]) -> Any:
    if name not in CLASSES or not all(map(_is_fitted_name, fitted)):
        raise ValueError(f"it has a step {name!r} that this version does not know")
    if "estimator_" in fitted or "estimators_" in fitted:
        # An estimator that refuses to train, where None would quietly train the default one.
        parameters["estimator"] = fitted.get("estimator_", OnnxClassifier())
    step = CLASSES[name](**parameters)
    vars(step).update(fitted)
    if isinstance(step, Pipeline):
        for (_, giver), (_, taker) in pairwise(step.steps):
            giver.set_output(
                transform="pandas" if hasattr(taker, "feature_names_in_") else "default"
            )
    return step
