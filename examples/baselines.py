"""Put classical classifiers in the place of MSTMD's networks, and compare them on equal folds."""

from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import sktmd

X, y = sktmd.simulate_trips(12, modes=["walk", "car", "bus", "train"], random_state=0)

# The voter imputes, scales and balances for the classifiers that need it.
classifiers = {
    "SVM": SVC(),
    "k-NN": KNeighborsClassifier(),
    "AdaBoost": AdaBoostClassifier(n_estimators=20),
    "forest": RandomForestClassifier(20),
}
models = {
    name: sktmd.make_mstmd(estimator=classifier, random_state=0)
    for name, classifier in classifiers.items()
}
models["forest, SVM for the gyroscope"] = sktmd.make_mstmd(random_state=0).set_params(
    classifier__estimator=RandomForestClassifier(20), classifier__gyroscope=SVC()
)

print("Scores on simulated trips")
print(sktmd.evaluate(models, X, y, n_folds=3).table.round(3).to_string())
