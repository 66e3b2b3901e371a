"""Earlier names in `harness.cli`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
