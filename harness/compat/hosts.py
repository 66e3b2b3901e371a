"""Earlier names in `harness.hosts`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
