"""The JSON keys of the commands that start a real host."""

import json

from harness.test_bed import server
from harness.test_bed.script import structured
from harness.test_bed.stage import Stage
from tests.promises.interface import key_paths

_FINDING = {"finding": "Loses money", "rule_source": "constitution.md"}
_VERDICT = {"verdict": "FAIL", "risk_score": 8, "blocking_items": [_FINDING], "advisory_items": [], "waiver_reason": ""}
_REPLIES = {
    "review src/cart.py": _VERDICT,
    "review src/cart.py --diagnose --focus totals": {
        "hypotheses": [{"summary": "a", "evidence": "b", "next_step": "c"}]
    },
    "skills eval --llm": {"choices": [{"case": 1, "skill": "review"}]},
}


def json_keys(place):
    driver = Stage(place, "codex").install("auditor_model=codex")
    place.put(".harness/evals/routing.jsonl", '{"prompt": "Review this change", "expect": "review"}\n')
    printed = {}
    for line, reply in _REPLIES.items():
        with server.playing(driver, [structured(reply)]) as (address, _):
            printed[line] = place.attempt(*line.split(), "--json", **driver.variables(address)).stdout
    printed["test-bed --host codex T1"] = place.harness("test-bed", "--host", "codex", "T1", "--json")
    return {line: key_paths(json.loads(text)) for line, text in printed.items()}
