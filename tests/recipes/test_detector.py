import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict

import sktmd
from sktmd.recording.sensors import MODEL_SENSORS

MODES = ["still", "walk", "bike", "car", "train"]
LEGS = [("walk", 120), ("car", 240), ("walk", 60), ("train", 240), ("bike", 120)]
TRUTH = np.repeat([mode for mode, _ in LEGS], [seconds // 5 for _, seconds in LEGS])


def small(causal=False):
    return sktmd.make_detector(causal).set_params(estimator__classifier__estimator__n_estimators=30)


@pytest.fixture(scope="module")
def study():
    """One mode in each trip, so that training shows no change of mode."""
    return sktmd.simulate_trips(30, modes=MODES, n_legs=1, leg_s=240, random_state=0)


@pytest.fixture(scope="module")
def detector(study):
    return small().fit(*study)


@pytest.fixture(scope="module")
def journey():
    return sktmd.simulate_recording(LEGS, random_state=1)


def predict(model, recording):
    return model.predict(sktmd.make_windows(recording))


@pytest.mark.parametrize("rate_hz", [2, 25, 500])
def test_follows_changes_of_mode_at_any_rate(detector, rate_hz):
    said = predict(detector, sktmd.simulate_recording(LEGS, rate_hz=rate_hz, random_state=1))
    # At 2 Hz a gait is aliased, and no phone in training was that slow. Chance is 0.2.
    assert np.mean(said == TRUTH[: len(said)]) > (0.85 if rate_hz > 2 else 0.45)


@pytest.mark.parametrize("sensor", MODEL_SENSORS)
def test_works_without_any_one_sensor_and_from_it_alone(detector, journey, sensor):
    without = predict(detector, journey.drop(sensor))
    assert np.mean(without == TRUTH[: len(without)]) > (0.5 if sensor == "accelerometer" else 0.8)
    alone = journey.drop(*set(MODEL_SENSORS) - {sensor})
    assert set(predict(detector, alone)) <= set(MODES)


def test_does_not_mind_how_the_phone_is_turned(detector, journey):
    pose, sensors = Rotation.random(random_state=0).as_matrix(), {}
    for sensor in journey.sensors:
        samples = journey.samples(sensor)
        turned = samples.values @ pose if samples.values.shape[1] == 3 else samples.values
        sensors[sensor] = samples.time, turned
    X, turned = (sktmd.make_windows(r) for r in (journey, sktmd.Recording(**sensors)))
    np.testing.assert_allclose(detector.predict_proba(turned), detector.predict_proba(X), atol=0.01)


def test_causal_needs_only_five_more_seconds(study, journey):
    model = small(causal=True).fit(*study)
    whole = model.predict_proba(sktmd.make_windows(journey))
    for rows in (1, 26, 75, 130):
        cut = sktmd.Recording(**{s: journey[s].loc[: 5 * rows + 5] for s in journey.sensors})
        so_far = model.predict_proba(sktmd.make_windows(cut))
        np.testing.assert_allclose(so_far[:rows], whole[:rows], atol=1e-9)


def test_works_in_a_search_and_in_cross_validation(study):
    X, y = study
    model = small().set_params(estimator__classifier__estimator__n_estimators=5)
    folds = list(GroupKFold(2).split(X, y, X["trip"]))
    search = GridSearchCV(model, {"dwell_s": [1, 3000]}, cv=folds, refit=False).fit(X, y)
    said = cross_val_predict(model, X, y, cv=folds)
    scores = [np.mean(said[test] == y[test]) for _, test in folds]
    assert search.cv_results_["mean_test_score"][1] == pytest.approx(np.mean(scores))
    assert search.best_params_ == {"dwell_s": 3000}
