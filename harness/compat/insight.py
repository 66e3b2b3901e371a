"""Earlier names in `harness.insight`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
