"""Earlier names in `harness.learn`."""

from harness.learn import news

MOVED: dict[str, str] = {}
NAMES: dict[str, dict[str, object]] = {"harness.learn.watch": {"NEWS": news.FLAG}}
