"""Featurizers: thin estimators over plain array functions."""
