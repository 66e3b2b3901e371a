import json

import pytest

from harness.base import HarnessError
from harness.insight import grades
from tests.support import Agent

DELTA = 1
CUMULATIVE = 2


def export(time, count, temporality=DELTA, session="mine"):
    label = {"key": "session.id", "value": {"stringValue": session}}
    point = {"attributes": [label], "timeUnixNano": time, "asDouble": count}
    metric = {"name": "claude_code.token.usage", "sum": {"aggregationTemporality": temporality, "dataPoints": [point]}}
    return json.dumps({"resourceMetrics": [{"scopeMetrics": [{"metrics": [metric]}]}]}, indent=1)


def tokens_in(tmp_path, text):
    path = tmp_path / "export.json"
    path.write_text(text)
    return grades.exported_tokens(str(path), "mine")


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        pytest.param(export(1, 100) + export(2, 250), 350, id="deltas add up"),
        pytest.param('{"resourceMetrics": [{"resource": {}}]}' + export(1, 100), 100, id="a resource with no metrics"),
        pytest.param(export(1, 100) * 2, 100, id="a repeated delta counts once"),
        pytest.param(export(1, 100, CUMULATIVE) + export(2, 250, CUMULATIVE), 250, id="a total counts by its highest"),
        pytest.param(export(1, 100) + export(2, 250, session="theirs"), 100, id="another session is left out"),
        pytest.param(f"\ufeff{export(1, 100)}\r\n\r\n", 100, id="saved on Windows"),
    ],
)
def test_a_sessions_tokens_are_counted_once(tmp_path, text, tokens):
    assert tokens_in(tmp_path, text) == tokens


@pytest.mark.parametrize(("text", "cause"), [("{}", "holds no"), ("[]", "not an OTLP"), ("{oops", "not an OTLP")])
def test_a_file_without_the_counts_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(HarnessError, match=cause):
        tokens_in(tmp_path, text)


def test_a_grade_takes_its_tokens_from_the_export(shop):
    agent = Agent(shop)
    agent.prompt("Work")
    grade = shop.json("grade", "--otel", str(shop.put("export.json", export(1, 500, session=agent.id))))
    assert grade["tokens"] == 500
    assert grade["confidence"] == "REAL"
