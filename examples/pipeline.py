"""Compose a pipeline from the parts, score it on held-out people, and make a diary with it."""

from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import FeatureUnion, Pipeline

import sktmd

X, y = sktmd.simulate_trips(16, modes=["walk", "bike", "car", "train"], random_state=0)

features = FeatureUnion(
    [
        ("accelerometer", sktmd.WindowFeaturizer("accelerometer", window_s=5.12)),
        ("gyroscope", sktmd.WindowFeaturizer("gyroscope")),
        ("magnetometer", sktmd.WindowFeaturizer("magnetometer", features=["std", "range"])),
        ("turn_stop", sktmd.TurnStopFeaturizer()),
    ]
)
voter = sktmd.SensorVotingClassifier(RandomForestClassifier(20), random_state=0)
steps = [("gravity", sktmd.GravityRemover()), ("features", features), ("classifier", voter)]
# The voter finds each column's sensor by its name, and pandas output keeps the names.
model = sktmd.SmoothedClassifier(Pipeline(steps).set_output(transform="pandas"))

print("Scores on simulated trips")
print(sktmd.evaluate(model, X, y, n_folds=3))

ride = sktmd.simulate_recording([("walk", 120), ("train", 600), ("bike", 240)], random_state=1)
print(sktmd.detect(ride, model.fit(X, y)))
