"""Earlier names in `harness.hosts`."""

from harness.base import jsonl
from harness.hosts import wire

MOVED = {"harness.hosts.event": "harness.hosts.events"}
NAMES: dict[str, dict[str, object]] = {
    "harness.hosts.event": {
        "EVENTS": wire.EVENT_TITLES,
        "text_at": jsonl.text_at,
        "object_at": jsonl.object_at,
        "number_at": jsonl.number_at,
        "joined_text": wire.joined_text,
        "standard_output": wire.standard_output,
    },
}
