"""Token counts from an OTLP JSON export."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from harness import hosts
from harness.base import HarnessError, Json

_METRICS = [metric for host in hosts.NAMES for metric in hosts.facts(host).TOKEN_METRICS]
_CUMULATIVE = (2, "2", "AGGREGATION_TEMPORALITY_CUMULATIVE")
_NOT_BLANK = re.compile(r"\S")


def tokens_of(path: str, session_id: str) -> int:
    """Return the session's tokens. A delta that was exported twice counts once, a cumulative series by its highest."""
    highest: dict[str, float] = {}
    try:
        for total in _token_sums(path):
            for series, count in _counts(total, session_id):
                highest[series] = max(highest.get(series, 0), count)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise HarnessError(f"{path} is not an OTLP JSON export of metrics: {error}.") from None
    if not highest:
        raise HarnessError(f"{path} holds no {' or '.join(_METRICS)} for the session {session_id}.")
    return round(sum(highest.values()))


def _counts(total: Json, session_id: str) -> Iterator[tuple[str, float]]:
    """Yield each of the session's counts, after a name that it shares with those that it repeats or includes."""
    is_cumulative = total.get("aggregationTemporality") in _CUMULATIVE
    for point in total.get("dataPoints", ()):
        labels = {label["key"]: label["value"].get("stringValue") for label in point.get("attributes", ())}
        if labels.get("session.id") != session_id:
            continue
        end = None if is_cumulative else point.get("timeUnixNano")
        series = str([sorted(labels.items()), point.get("startTimeUnixNano"), end])
        yield series, float(point.get("asDouble", point.get("asInt", 0)))


def _token_sums(path: str) -> Iterator[Json]:
    """Yield the sums of the metrics that count tokens. OTLP leaves out any list that is empty."""
    text = Path(path).read_text(encoding="utf-8-sig")
    at = 0
    while start := _NOT_BLANK.search(text, at):  # a collector writes one export after another
        export, at = json.JSONDecoder().raw_decode(text, start.start())
        for resource in export.get("resourceMetrics", ()):
            for scope in resource.get("scopeMetrics", ()):
                yield from (metric["sum"] for metric in scope.get("metrics", ()) if metric["name"] in _METRICS)
