"""Earlier names in `harness.test_bed`."""

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {}
