"""Earlier names in `harness.session`."""

from harness.session import catch_up

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {"harness.session.catch_up": {"for_reading": catch_up.catch_up_if_writable}}
