"""One model in two forms: on stored tables for training, and on recordings for use."""

from copy import deepcopy
from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from sktmd.studies.featurizers import (
    WRAPPERS,
    build_featurizers,
    describe_featurizers,
    feature_names,
    find_featurizers,
    make_recipe,
)


class StoredFeatures(BaseEstimator):
    """Stands in for the described featurizers, and picks their columns from a table."""

    def __init__(self, description: str) -> None:
        self.description = description

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Note the names of the columns."""
        self.names_ = feature_names(self.description)
        return self

    def transform(self, X: pd.DataFrame) -> pd.DataFrame:
        """The features of ``X``, without its times, people and other columns."""
        ours = X.attrs.get("featurizers", self.description) == self.description
        if not ours or not set(self.names_) <= set(X.columns):
            raise ValueError(
                "This model takes only the stored tables that it was made for. To use it on "
                "recordings, call sktmd.on_recordings(model)."
            )
        return X[self.names_]


def on_tables(X: pd.DataFrame, model: Any = None) -> Any:
    """Make a model that trains on stored tables, for ``fit``, :func:`evaluate` or a search.

    The steps after the featurizers keep their names and parameters. A :class:`PhoneAugmenter` is
    left out, since it needs the recordings.

    Parameters
    ----------
    X : DataFrame
        From :func:`load_features`.
    model : classifier or str, optional
        A whole model, or a recipe's name, with the same featurizers as the tables. By default
        the recipe that they were written for.

    Returns
    -------
    model : classifier
        An untrained clone. Once trained, :func:`on_recordings` makes it whole again.
    """
    if (description := getattr(X, "attrs", {}).get("featurizers")) is None:
        raise ValueError("X does not say how its features were made. Use sktmd.load_features.")
    recipe = X.attrs["recipe"]
    if model is None and recipe is None:
        raise ValueError(
            "These tables were written for a model of your own. Train on them in Python, with "
            "sktmd.on_tables(X, model)."
        )
    model = recipe if model is None else model
    # A recipe's featurizers may change with a release, and the tables' own then take their place.
    same_recipe = isinstance(model, str) and model == recipe
    model = make_recipe(model) if isinstance(model, str) else clone(model)
    stored = Pipeline([*build_featurizers(description).steps, ("classifier", "passthrough")])
    if not same_recipe and describe_featurizers(model) != describe_featurizers(stored):
        raise ValueError(
            f"The tables hold the features of {recipe or 'another model'}, and this model's "
            "featurizers differ. Write tables for this model, into another folder."
        )
    pipeline, head = find_featurizers(model)
    pipeline.steps[head] = [(pipeline.steps[head][-1][0], StoredFeatures(description))]
    return model


def on_recordings(model: Any) -> Any:
    """Give a model that was trained on stored tables its featurizers back.

    Parameters
    ----------
    model : classifier
        From :func:`on_tables` and trained, or a search that has found one.

    Returns
    -------
    model : classifier
        A trained copy that takes rows, for :func:`detect` and :func:`save_model`.
    """
    check_is_fitted(model)
    model = deepcopy(getattr(model, "best_estimator_", model))
    for pipeline in _pipelines(model):
        first = pipeline.steps[0][1] if isinstance(pipeline, Pipeline) else None
        if not isinstance(first, StoredFeatures):
            raise ValueError("on_recordings takes a model from sktmd.on_tables, and this is none.")
        featurizers = build_featurizers(first.description)
        featurizers[-1].set_output(transform="pandas")
        pipeline.steps[:1] = featurizers.steps
    return model


def _pipelines(model: Any) -> list[Any]:
    """What a model's wrappers hold: the trained pipeline, and those that a clone would train."""
    if not isinstance(model, WRAPPERS):
        return [model]
    inner = (vars(model)[name] for name in ("estimator", "estimator_") if name in vars(model))
    return [pipeline for part in inner for pipeline in _pipelines(part)]
