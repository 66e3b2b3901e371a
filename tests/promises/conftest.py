import pytest

from tests.promises import stored, used


@pytest.fixture
def released(bare):
    """The project that release 0.1.0 stored, before any `init`."""
    stored.unpack(bare)
    return bare


@pytest.fixture
def used_project():
    """The project that release 0.2.0 has used, before any `init`."""
    with used.unpacked() as place:
        yield place
