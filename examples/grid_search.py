"""Search the window's length and the network's shape together, holding out whole trips."""

from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline

import sktmd

X, y = sktmd.simulate_trips(12, modes=["walk", "car", "bus", "train"], random_state=0)

model = Pipeline(
    [
        ("gravity", sktmd.GravityRemover()),
        ("features", sktmd.WindowFeaturizer("accelerometer")),
        ("network", sktmd.SensorCNN(random_state=0)),
    ]
)
grid = {"features__window_s": [2.56, 10.24], "network__convolution": ["standard", None]}
search = GridSearchCV(model, grid, scoring="f1_macro", cv=GroupKFold(2), error_score="raise")
search.fit(X, y, groups=X["trip"])

print("Macro-F1 on held-out simulated trips")
results = search.cv_results_
for parameters, score in zip(results["params"], results["mean_test_score"], strict=True):
    print(f"{score:.3f} {parameters}")
print("Best:", search.best_params_)
