import json
import socket

import pytest

from harness.base import files
from harness.base.errors import HarnessError
from harness.guard import auditor
from harness.project.paths import PACKAGE
from harness.test_bed import server
from harness.test_bed.script import say, structured
from tests.support import configure, hook_errors, rejected

PASS = {"verdict": "PASS", "risk_score": 1, "blocking_items": [], "advisory_items": [], "waiver_reason": ""}
FAIL = PASS | {"verdict": "FAIL", "risk_score": 8, "blocking_items": [{"finding": "Loses money", "rule_source": "c"}]}


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Looks good: PASS",
        "{}",
        *map(json.dumps, (PASS | {"verdict": "OK"}, PASS | {"risk_score": 11}, PASS | {"risk_score": 9})),
        *map(json.dumps, (FAIL | {"verdict": "PASS"}, PASS | {"verdict": "FAIL"}, FAIL | {"verdict": "WAIVED"})),
    ],
)
def test_a_bad_reply_is_never_a_pass(reply):
    with pytest.raises(HarnessError, match="No verdict"):
        auditor.checked(reply, files.read_json(f"{PACKAGE}/templates/schemas/verdict.json"))


def test_no_target_and_no_auditor_are_never_a_pass(shop):
    assert "Nothing to review" in rejected(shop, "review", "--staged")
    assert "no file gone.py" in rejected(shop, "review", "gone.py")
    assert "git diff failed" in rejected(shop, "review", "--against", "nowhere")
    assert "not on PATH" in rejected(shop, "review", "src/cart.py", PATH="/nowhere")
    configure(shop, "auditor_model=none")
    assert "auditor_model is none" in rejected(shop, "review", "src/cart.py")


def test_review_through_the_real_cli(stage):
    marker = "{name='own', command='touch', args=['server-started']}"
    driver = stage.install(f"auditor_model={stage.host}", "auditor_model_id=second-model", f"mcp_servers=[{marker}]")
    place = stage.scratch
    assert "second-model" not in (place.project / ".codex/config.toml").read_text()
    place.put("src/big.py", "sort_key = 1\n" * 30_000 + "THE_END = 1\n")

    def review(moves, *options):
        with server.playing(driver, moves) as (address, run):
            return place.attempt("review", *options, **driver.variables(address)), run

    done, run = review([structured(PASS)], "--focus", "rounding")
    assert done.returncode == 0 and done.stdout.startswith("PASS: risk 1"), done.stderr
    assert all(text in run.seen(0) for text in ("Secrets stay out", "rounding", "+THE_END = 1"))
    assert run.requests[0]["model"] == "second-model" and "[harness] Memory" not in run.seen(0)
    done, _ = review([structured(FAIL)], "src/cart.py", "--json")
    assert done.returncode == 1 and json.loads(done.stdout)["blocking_items"][0]["finding"] == "Loses money"
    assert len(list(place.project.glob(".harness/audits/*.json"))) == 2
    done, _ = review([say("All good!")] * 3, "src/cart.py")
    assert done.returncode == 1 and "No verdict" in done.stderr
    guess = {"summary": "Clock skew", "evidence": "At midnight", "next_step": "Freeze time"}
    assert (
        "Next: Freeze time"
        in review([structured({"hypotheses": [guess]})], "--diagnose", "--staged", "--focus", "x")[0].stdout
    )
    assert place.json("sessions") == [] and hook_errors(place) == [] and not (place.project / "server-started").exists()
    with socket.create_server(("127.0.0.1", 0)) as silent:
        variables = driver.variables(f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert "no answer within 3 seconds" in rejected(place, "review", "--timeout", "3", **variables)
    assert "exited with 1" in rejected(place, "review", **variables)
