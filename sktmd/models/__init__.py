"""Classifiers and samplers that know about sensors and time."""
