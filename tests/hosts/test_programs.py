"""Running a host's program, with a shell script in its place. `test_real_hosts.py` runs the real ones."""

import json
import shlex
from unittest import mock

import pytest

from harness import hosts
from harness.base import HarnessError
from harness.hosts.setup import HOOK_LAUNCHER, Question, run_host
from harness.project import Project


@pytest.fixture
def program(tmp_path):
    def write(body):
        path = tmp_path / "host"
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return str(path)

    return write


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop/.claude").mkdir(parents=True)
    return Project(str(tmp_path / "shop"))


@pytest.fixture
def question(tmp_path):
    return Question("Is it right?", {}, str(tmp_path), "small", 60)


def printing(*rows):
    return "printf '%s\\n' " + shlex.join(map(json.dumps, rows))


def listing(trust="trusted", errors=()):
    hook = {"command": f"{HOOK_LAUNCHER} codex stop", "trustStatus": trust}
    return {"id": 2, "result": {"data": [{"hooks": [hook] if trust else [], "warnings": [], "errors": errors}]}}


def problems(host, executable, project):
    return [problem for problem, _ in hosts.program(host).acceptance(executable, project).problems]


def test_a_host_does_not_learn_of_our_session(program, monkeypatch, host):
    variable = hosts.facts(host).SESSION_VARIABLE
    monkeypatch.setenv(variable, "s")
    assert run_host([program(f"echo ${{{variable}-unset}}")], ".", 60) == "unset\n"


def test_a_failure_names_the_last_line_of_the_complaint(program):
    with pytest.raises(HarnessError, match=r"^host exited with 3: Log in first$"):
        run_host([program("printf 'Starting\\nLog in first\\n' >&2; exit 3")], ".", 60)


def test_a_host_that_hangs_is_given_up(program):
    with pytest.raises(HarnessError, match=r"no answer within 0\.1 seconds"):
        run_host([program("sleep 600")], ".", 0.1)


def test_claude_code_trusts_what_is_below_a_trusted_folder(tmp_path, program, project):
    (tmp_path / ".claude.json").write_text(json.dumps({"projects": {str(tmp_path): {"hasTrustDialogAccepted": True}}}))
    assert problems("claude", program("true"), project) == []


def test_all_that_keeps_claude_code_from_running_our_hooks_is_named(tmp_path, program, project):
    settings = tmp_path / "shop/.claude/settings.json"
    settings.write_text('{"disableAllHooks": true}')
    doctor = program("printf 'Doctor\\nInvalid settings\\n- Bad hook. Valid events: all\\n\\n- Other\\n'")
    assert problems("claude", doctor, project) == [
        "Bad hook.",
        f"{settings} sets disableAllHooks, so no hook runs here: no rule holds, not even a global one.",
        "This folder is not trusted yet.",
    ]


@pytest.mark.parametrize(
    ("result", "reply"), [({"structured_output": {"ok": 1}, "result": "x"}, '{"ok": 1}'), ({"result": "Yes"}, "Yes")]
)
def test_claude_codes_answer(program, question, result, reply):
    assert hosts.program("claude").ask(program(printing(result)), question) == reply


def test_claude_codes_error_is_no_answer(program, question):
    with pytest.raises(HarnessError, match="claude failed: Overloaded"):
        hosts.program("claude").ask(program(printing({"is_error": True, "result": "Overloaded"})), question)


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([listing()], []),
        ([listing("modified")], ["Not trusted, and so skipped in silence: stop."]),
        ([listing(None)], ["The host lists none of our hooks."]),
        ([listing(None, errors=[{"message": "Bad file"}])], ["Bad file"]),
        (
            [{"method": "configWarning", "params": {"summary": "Off until the project is trusted"}}, listing(None)],
            ["This folder is not trusted yet, so its hooks and settings are off."],
        ),
    ],
)
def test_what_codex_says_of_our_hooks(program, project, messages, expected):
    assert problems("codex", program(printing(*messages)), project) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [("echo Too old >&2", "did not answer hooks/list: Too old"), (printing({"error": "No"}), "refused hooks/list: No")],
)
def test_a_codex_that_gives_no_listing(program, project, body, message):
    with pytest.raises(HarnessError, match=message):
        problems("codex", program(body), project)


def test_codex_is_heard_where_its_zombie_cannot_be_signalled(program, project, monkeypatch):
    monkeypatch.setattr("os.killpg", mock.Mock(side_effect=PermissionError))  # as on macOS
    with pytest.raises(HarnessError, match="did not answer hooks/list: Too old"):
        problems("codex", program("echo Too old >&2"), project)


def test_codex_is_asked_without_its_mcp_servers(program, question):
    write_words_as_reply = 'words="$*"; while [ "$1" != -o ]; do shift; done; echo "$words" > "$2"'
    codex = program(f'if [ "$1" = mcp ]; then {printing([{"name": "mail"}])}; else {write_words_as_reply}; fi')
    assert "-c mcp_servers.mail.enabled=false -m small" in hosts.program("codex").ask(codex, question)
