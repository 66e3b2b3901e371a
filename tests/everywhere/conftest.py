import pytest

from tests.support import init_in_process


@pytest.fixture
def guest(bare):
    """A repository without `init`, in a HOME with `init --global`."""
    init_in_process(bare, "--global")
    return bare
