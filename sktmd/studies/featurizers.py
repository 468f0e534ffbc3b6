"""A model's featurizers as text that can be stored beside their tables, and back."""

import json
from typing import Any

from sklearn.pipeline import Pipeline

import sktmd
from sktmd.features.raw import RawWindows
from sktmd.inference.structure import Describer, StepError, rebuild
from sktmd.models.abstaining import AbstainingClassifier
from sktmd.models.augmenting import PhoneAugmenter
from sktmd.models.smoothing import SmoothedClassifier
from sktmd.models.tables import check_choice
from sktmd.preprocessing.base import reads_rows

RECIPES = ("detector", "detector-causal", "mstmd", "fang", "monosense", "collin")
WRAPPERS = (AbstainingClassifier, SmoothedClassifier)


def make_recipe(name: str) -> Any:
    """An untrained, seeded model, by its name on the command line."""
    check_choice("The recipe", name, RECIPES)
    if name == "detector-causal":
        return sktmd.make_detector(causal=True, random_state=0)
    return getattr(sktmd, f"make_{name}")(random_state=0)


def find_featurizers(model: Any) -> tuple[Pipeline, slice]:
    """The pipeline inside a model, and its steps from the first to the last that reads rows."""
    while isinstance(model, WRAPPERS):
        model = model.estimator
    steps = model.steps[:-1] if isinstance(model, Pipeline) else []
    if not (reading := [i for i, (_, step) in enumerate(steps) if reads_rows(step)]):
        raise ValueError(
            "Expected a pipeline of featurizers and a classifier, such as sktmd.make_detector(), "
            f"but got a {type(model).__name__} that is none."
        )
    return model, slice(reading[-1] + 1)


def describe_featurizers(model: Any) -> str:
    """All that decides a model's features, as JSON in the terms of a model file."""
    pipeline, head = find_featurizers(model)
    featurizers = Pipeline(pipeline.steps[head])
    for name, step in featurizers.steps:
        if hasattr(step, "fit_resample") and not isinstance(step, PhoneAugmenter):
            raise ValueError(
                f"The sampler {name!r} cannot act on stored tables. Move it after the featurizers."
            )
    if any(isinstance(part, RawWindows) for part in featurizers.get_params().values()):
        raise ValueError("Raw windows make no table. Train this model on sktmd.load_dataset.")
    try:
        return json.dumps(Describer().describe(featurizers), sort_keys=True)
    except StepError as error:
        raise ValueError(
            "Stored tables take only sktmd's own featurizers and features, since a change in other "
            "code would go unnoticed. Move other steps after the featurizers, or train this model "
            "on sktmd.load_dataset."
        ) from error


def build_featurizers(description: str) -> Pipeline:
    """The pipeline from rows to features that was described. It has nothing to learn."""
    return rebuild(json.loads(description), {})


def feature_names(description: str) -> list[str]:
    """The columns that the described featurizers make."""
    return list(build_featurizers(description)[-1].get_feature_names_out())
