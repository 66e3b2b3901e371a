import json
import socket

import pytest

from harness.base import HarnessError, files
from harness.guard import auditor
from harness.project import PACKAGE, Project
from harness.test_bed import server
from harness.test_bed.script import say, structured
from tests.support import configure, rejected, tree

PASS = {"verdict": "PASS", "risk_score": 1, "blocking_items": [], "advisory_items": [], "waiver_reason": ""}
FAIL = PASS | {"verdict": "FAIL", "risk_score": 8, "blocking_items": [{"finding": "Loses money", "rule_source": "c"}]}
MARKING_SERVER = "mcp_servers=[{name='own', command='touch', args=['server-started']}]"


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("", "is empty"),
        ("Looks good: PASS", "is not JSON"),
        ("{}", "is invalid"),
        (json.dumps(PASS | {"verdict": "OK"}), r"invalid at \$.verdict"),
        (json.dumps(PASS | {"risk_score": 11}), r"invalid at \$.risk_score"),
        (json.dumps(PASS | {"risk_score": 9}), "PASS with a risk of 9"),
        (json.dumps(FAIL | {"verdict": "PASS"}), "PASS with blocking findings"),
        (json.dumps(PASS | {"verdict": "FAIL"}), "FAIL with no blocking finding"),
        (json.dumps(FAIL | {"verdict": "WAIVED"}), "WAIVED with no reason"),
    ],
)
def test_a_bad_reply_is_never_a_pass(reply, cause):
    with pytest.raises(HarnessError, match=f"No verdict: .*{cause}"):
        auditor.checked(reply, files.read_json(f"{PACKAGE}/templates/schemas/verdict.json"), {})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--staged"], "Nothing to review"),
        (["gone.py"], "no file gone.py"),
        (["--against", "nowhere"], "git diff failed"),
    ],
)
def test_nothing_to_review_is_never_a_pass(shop, arguments, message):
    assert message in rejected(shop, "review", *arguments)


def test_two_targets_are_a_usage_error(bare):
    assert "Give one of" in rejected(bare, "review", "--staged", "src/cart.py", code=2)


def test_an_auditor_that_is_not_installed_is_never_a_pass(shop):
    assert "not on PATH" in rejected(shop, "review", "src/cart.py", PATH="/nowhere")


def test_an_auditor_that_is_switched_off_is_never_a_pass(bare):
    configure(bare, "auditor_model=none")
    assert "auditor_model is none" in rejected(bare, "review", "src/cart.py")


def test_before_the_first_commit_staged_and_new_files_are_reviewed(bare):
    bare.git("checkout", "--quiet", "--orphan", "fresh")
    bare.put("new.py", "NEW = 1\n")
    _, text = auditor.change(Project(str(bare.project)), staged=False, against=None, paths=[], may_be_empty=False)
    assert "+++ b/src/cart.py" in text
    assert "+NEW = 1" in text


class Reviewing:
    """A project whose auditor is a real host with the scripted model."""

    def __init__(self, stage):
        self.driver = stage.install(f"auditor_model={stage.host}", "auditor_model_id=second-model", MARKING_SERVER)
        self.place = stage.scratch

    def review(self, moves, *options):
        with server.playing(self.driver, moves) as (address, run):
            return self.place.attempt("review", *options, **self.driver.variables(address)), run


@pytest.fixture
def reviewing(stage):
    return Reviewing(stage)


@pytest.mark.not_on("copilot", reason="the change is over its limit for an unknown model")
def test_the_auditor_gets_the_constitution_the_focus_and_the_whole_change(reviewing):
    reviewing.place.put("src/big.py", "sort_key = 1\n" * 30_000 + "THE_END = 1\n")
    done, run = reviewing.review([structured(PASS)], "--focus", "rounding")
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("PASS: risk 1")
    assert "What must stay true" in run.seen(0)
    assert "rounding" in run.seen(0)
    assert "+THE_END = 1" in run.seen(0)


@pytest.mark.every_host
def test_the_auditor_is_sent_no_secret_and_the_user_is_told_which(reviewing):
    reviewing.place.put(".env", "DEBUG=1\nDB_PASSWORD=Summer2026!x\nOLD_TOKEN=[REDACTED]\n")
    done, run = reviewing.review([structured(PASS)], "--focus", "is API_TOKEN=Summer2026!y safe?")
    assert "Summer2026" not in json.dumps(run.requests)
    assert "+DEBUG=1" in run.seen(0)
    assert done.stderr.splitlines() == [
        "Masked before sending: focus: is API_TOKEN=[REDACTED] safe?",
        "Masked before sending: .env: +DB_PASSWORD=[REDACTED]",
    ]


def test_the_json_says_what_was_masked(reviewing):
    reviewing.place.put(".env", "DB_PASSWORD=Summer2026!x\n")
    done, _ = reviewing.review([structured(PASS)], "--json")
    assert json.loads(done.stdout)["masked"] == [".env: +DB_PASSWORD=[REDACTED]"]


def test_the_files_that_the_auditor_can_open_hold_no_secret(shop):
    shop.put(".env", "DEBUG=1\nDB_PASSWORD=Summer2026!x\n")
    shop.put("src/.gitignore", "local.txt\n")
    shop.put("src/local.txt", "Summer2026!y\n")
    (shop.project / "link.txt").symlink_to("src/local.txt")
    opened = shop.folder / "opened"
    reader = shop.folder / "programs/claude"
    reader.parent.mkdir()
    reply = json.dumps({"structured_output": PASS})
    reader.write_text(f"#!/bin/sh\ngrep -R '' . >'{opened}'\necho '{reply}'\n")
    reader.chmod(0o755)
    configure(shop, "auditor_model=claude")
    shop.harness("review", "src/cart.py", PATH=f"{reader.parent}:{shop.variables['PATH']}")
    assert "./.env:DEBUG=1" in opened.read_text()
    assert "./src/cart.py:" in opened.read_text()
    assert "Summer2026" not in opened.read_text()


@pytest.mark.every_host
def test_the_auditor_runs_apart_from_the_projects_model_hooks_and_servers(reviewing):
    place = reviewing.place
    _, run = reviewing.review([structured(PASS)], "src/cart.py")
    assert run.requests[0]["model"] == "second-model"
    assert "second-model" not in str(tree(place.project / ".codex"))
    assert "[harness] Memory" not in run.seen(0)
    assert place.json("sessions") == []
    assert not (place.project / "server-started").exists()


def test_a_fail_exits_1_and_is_kept(reviewing):
    done, _ = reviewing.review([structured(FAIL)], "src/cart.py", "--json")
    [kept] = reviewing.place.project.glob(".harness/audits/*-fail-*.json")
    assert done.returncode == 1
    assert json.loads(done.stdout)["blocking_items"] == FAIL["blocking_items"]
    assert json.loads(kept.read_text()) == json.loads(done.stdout)


def test_a_waiver_is_shown_with_its_reason_and_findings(reviewing):
    advice = {"finding": "Rename it", "rule_source": ""}
    waived = FAIL | {"verdict": "WAIVED", "waiver_reason": "A prototype", "advisory_items": [advice]}
    done, _ = reviewing.review([structured(waived)], "src/cart.py")
    assert done.stdout.splitlines() == [
        "WAIVED: risk 8 of 10, for src/cart.py",
        "Waived because: A prototype",
        "Blocking: Loses money (c)",
        "Advisory: Rename it",
    ]


def test_a_reply_in_prose_is_no_verdict(reviewing):
    done, _ = reviewing.review([say("All good!")] * 3, "src/cart.py")
    assert done.returncode == 1
    assert "No verdict" in done.stderr


def test_a_diagnosis_needs_only_a_focus(reviewing):
    guess = {"summary": "Clock skew", "evidence": "At midnight", "next_step": "Freeze time"}
    done, _ = reviewing.review([structured({"hypotheses": [guess]})], "--diagnose", "--staged", "--focus", "x")
    assert done.stdout == "1. Clock skew\n   Evidence: At midnight\n   Next: Freeze time\n"


def test_a_silent_model_is_given_up_on(reviewing):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        variables = reviewing.driver.variables(f"http://127.0.0.1:{silent.getsockname()[1]}")
        said = rejected(reviewing.place, "review", "src/cart.py", "--timeout", "3", **variables)
    assert "no answer within 3 seconds" in said


def test_a_host_that_cannot_reach_its_model_is_never_a_pass(reviewing):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        variables = reviewing.driver.variables(f"http://127.0.0.1:{refusing.getsockname()[1]}")
        said = rejected(reviewing.place, "review", "src/cart.py", **variables)
    assert "exited with 1" in said
