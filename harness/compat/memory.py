"""Earlier names in `harness.memory`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
