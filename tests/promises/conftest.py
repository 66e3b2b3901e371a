import pytest

from tests.promises import stored


@pytest.fixture
def released(bare):
    """The stored project, before any `init`. Commands go through the launcher that the released build wrote."""
    stored.unpack(bare)

    def attempt(*arguments, **options):
        return bare.run(bare.launchers / "harness", *arguments, **options)

    bare.attempt = attempt
    return bare
