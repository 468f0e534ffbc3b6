from pathlib import Path

import pytest

import sktmd


@pytest.fixture(scope="session")
def trips():
    """A small simulated study: rows and their modes."""
    return sktmd.simulate_trips(n_trips=12, random_state=0)


@pytest.fixture(scope="session")
def shared():
    """The folder of real recordings, which is not part of the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the real recordings are not here")
    return folder
