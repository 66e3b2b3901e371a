"""Token counts from an OTLP JSON export."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from harness import hosts
from harness.base.errors import HarnessError
from harness.base.shapes import Json

_METRICS = [metric for host in hosts.NAMES for metric in hosts.facts(host).TOKEN_METRICS]
_CUMULATIVE = (2, "AGGREGATION_TEMPORALITY_CUMULATIVE")


def tokens_of(path: str, session_id: str) -> int:
    series: dict[str, float] = {}
    try:
        for total in _sums(path):
            for point in total["dataPoints"]:
                labels = {label["key"]: label["value"].get("stringValue") for label in point["attributes"]}
                if labels.get("session.id") != session_id:
                    continue
                # A delta that was exported twice counts once, and a cumulative series by its highest value.
                end = None if total.get("aggregationTemporality") in _CUMULATIVE else point.get("timeUnixNano")
                key = str([sorted(labels.items()), point.get("startTimeUnixNano"), end])
                series[key] = max(series.get(key, 0), float(point.get("asDouble", point.get("asInt", 0))))
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise HarnessError(f"{path} is not an OTLP JSON export of metrics: {error}.") from None
    if not series:
        raise HarnessError(f"{path} holds no {' or '.join(_METRICS)} for the session {session_id}.")
    return round(sum(series.values()))


def _sums(path: str) -> Iterator[Json]:
    """A collector writes one export after another into the same file."""
    text, at = Path(path).read_text(encoding="utf-8-sig"), 0
    while start := re.compile(r"\S").search(text, at):
        export, at = json.JSONDecoder().raw_decode(text, start.start())
        scopes = (scope for resource in export.get("resourceMetrics", ()) for scope in resource["scopeMetrics"])
        yield from (metric["sum"] for scope in scopes for metric in scope["metrics"] if metric["name"] in _METRICS)
