import pytest

import sktmd


@pytest.fixture(scope="session")
def causal_model(trips):
    return sktmd.make_detector(causal=True).fit(*trips)


@pytest.fixture(scope="session")
def new_rows():
    """Trips that no model here was trained on, each with a pause and most without some sensor."""
    options = {"missing_probability": 0.2, "gap_probability": 1, "random_state": 1}
    return sktmd.simulate_trips(3, leg_s=120, **options)[0]
