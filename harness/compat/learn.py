"""Earlier names in `harness.learn`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
