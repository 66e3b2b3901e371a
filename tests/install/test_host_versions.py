"""What doctor says of a host's version, with a shell script in the host's place."""

import json

import pytest

from harness import hosts
from harness.install.doctor import host_checks


def said_of(host, version):
    return " ".join(what for what, _ in host_checks.of_versions({host: {"version": version}}))


def test_a_version_below_the_matrix_is_named(host):
    assert f"0.9.0 is older than {hosts.facts(host).TESTED_VERSIONS[0]}" in said_of(host, "the-host 0.9.0")


def test_a_version_above_the_matrix_is_named(host):
    assert f"10.0.0 is newer than {hosts.facts(host).TESTED_VERSIONS[-1]}" in said_of(host, "10.0.0-beta (Host)")


@pytest.mark.parametrize(
    ("host", "version"), [("claude", "2.1.358 (Claude Code)"), ("codex", "codex-cli 0.160.0"), ("codex", None)]
)
def test_nothing_is_said_of_a_version_inside_the_matrix_or_of_none(host, version):
    assert said_of(host, version) == ""


def test_doctor_names_the_limits_of_a_claude_code_whose_own_doctor_waits_for_a_terminal(shop):
    program = shop.folder / "bin/claude"
    program.unlink(missing_ok=True)
    program.write_text('#!/bin/sh\n[ "$1" = --version ] && echo "2.1.193 (Claude Code)"\n')
    program.chmod(0o755)
    report = json.loads(shop.attempt("doctor", "--json").stdout)
    assert "exited with" not in str(report["problems"])
    assert "Claude Code 2.1.193 runs none of a project's hooks when it starts in a subfolder." in str(report["notes"])


def test_an_agent_of_a_codex_that_names_only_its_thread_is_known(shop):
    shop.harness("remember", "Kept", CODEX_THREAD_ID="the-thread")
    assert [note["session"] for note in shop.json("notes")] == ["the-thread"]
