"""Earlier names in `harness.guard`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
