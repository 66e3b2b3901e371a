"""Earlier names in `harness.web`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
