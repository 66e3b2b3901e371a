"""Earlier names in `harness.hooks`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
