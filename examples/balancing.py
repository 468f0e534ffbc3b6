"""Balance a rare mode with imbalanced-learn's samplers, which act only on the training rows."""

from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer

import sktmd

X, y = sktmd.simulate_trips(16, modes=["walk", "car", "bus", "train"], random_state=0)
keep = (y != "bus") | (X.index % 8 == 0)
X, y = X[keep], y[keep]
print(y.value_counts())

features = [sktmd.GravityRemover(), sktmd.WindowFeaturizer("accelerometer")]
forest = RandomForestClassifier(30, random_state=0)
models = {
    "unbalanced": make_pipeline(*features, forest),
    # A sampler that only picks rows may come first, which saves computing the others' features.
    "under-sampled": make_pipeline(RandomUnderSampler(random_state=0), *features, forest),
    # SMOTE interpolates between rows, so it needs features without NaN.
    "SMOTE": make_pipeline(*features, SimpleImputer(), SMOTE(random_state=0), forest),
}
for name, result in sktmd.evaluate(models, X, y, n_folds=3).items():
    print(f"{name}: finds {result.per_mode.loc['bus', 'recall']:.0%} of the simulated bus rows")
