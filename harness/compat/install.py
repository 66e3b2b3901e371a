"""Earlier names in `harness.install`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
