"""The user's own slots, rules and notes, and what spans their projects."""

import json

import pytest

from harness import hosts
from tests.everywhere.support import ban_globally, before_shell, fire, opening, refusal, repository
from tests.support import context_of, expect_hook_error, init_in_process, rejected

AS_AN_AGENT = {hosts.facts("claude").SESSION_VARIABLE: "one"}


def test_the_users_slots_lie_under_the_projects(bare):
    init_in_process(bare, "--global", "--set", "archive_after_days=60", "--set", "learn_budget=7")
    init_in_process(bare, "--set", "learn_budget=5")
    slots = bare.json("slots")
    assert (slots["archive_after_days"], slots["learn_budget"]) == (60, 5)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".harness/rules.jsonl", '{"id": "ID", "removed": "2999-01-01"}'),
        (".harness/rules.jsonl", '{"id": "ID", "command": "touch", "warn": true}'),
        (".harness/rules.jsonl/folder", ""),
        ("constitution.md", "```toml\ndisable = ['rules']\n```\n"),
        (".harness/VERSION", "99"),
    ],
)
def test_no_file_of_a_project_weakens_a_global_rule(shop, path, text):
    expect_hook_error(shop, "has format 99")
    shop.put(path, text.replace("ID", ban_globally(shop)))
    assert "the user's global rule" in refusal(shop, "touch a")


def test_a_global_rule_goes_only_with_the_flag(shop):
    rule_id = ban_globally(shop)
    assert "rule remove --global" in rejected(shop, "rule", "remove", rule_id)
    shop.harness("rule", "remove", "--global", rule_id, cwd=shop.home)
    assert refusal(shop, "touch a") == ""


def test_a_global_path_rule_is_read_from_each_projects_root(guest):
    guest.harness("rule", "add", "--global", "--path", ".env", "--because", "secrets", cwd=guest.home)
    assert "secrets" in refusal(guest, "echo A > .env")


def test_a_global_note_is_in_the_manifest_and_found(guest):
    note = guest.json("remember", "--global", "Walruses need pnpm", "--file", "src/**", cwd=guest.home)
    assert "(global)" in opening(guest)
    assert [found["id"] for found in guest.json("recall", "walruses")] == [note["id"]]
    assert [found["id"] for found in guest.json("recall", "--deep", "walruses")] == [note["id"]]
    assert guest.json("recall", note["id"])["summary"] == "Walruses need pnpm"


def test_a_global_note_is_hinted_at(guest):
    fire(guest, "user-prompt-submit", prompt="Fill the cache of hints")
    guest.harness("remember", "--global", "Walrus migrations need a lock", "--kind", "failure")
    assert "need a lock" in context_of(fire(guest, "user-prompt-submit", prompt="Run the walrus migrations"))


def test_a_global_note_goes_only_with_the_flag(shop):
    note_id = shop.json("remember", "--global", "--always", "Answer briefly")["id"]
    shop.put(".harness/memory/decisions.jsonl", json.dumps({"id": "R", "kind": "retirement", "retires": note_id}))
    assert "add --global" in rejected(shop, "forget", note_id)
    assert "add --global" in rejected(shop, "notes", "share", note_id)
    assert "Answer briefly" in opening(shop)
    shop.harness("forget", "--global", note_id)
    assert "Answer briefly" not in opening(shop, session="two")


@pytest.mark.parametrize("words", ["remember 'x' --global", "rule add --command x --global", "forget --global ID"])
def test_an_agent_must_ask_first(guest, words):
    assert before_shell(guest, f"harness {words}")["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.fixture
def bank(guest):
    """A second project. Each has one session about a walrus."""
    folder = repository(guest, "bank")
    for cwd, session in ((guest.project, "one"), (folder, "two")):
        fire(guest, "user-prompt-submit", cwd=cwd, session=session, prompt=f"Feed walrus number {session}")
        fire(guest, "stop", cwd=cwd, session=session, last_assistant_message="Fed.")
    return folder


def test_a_person_searches_and_lists_all_projects(guest, bank):
    roots = [str(bank), str(guest.project)]
    assert [hit["project"] for hit in guest.json("search", "--all", "walrus", cwd=guest.home)] == roots
    assert [row["project"] for row in guest.json("sessions", "--all", cwd=guest.home)] == roots
    assert "~/bank" in guest.harness("sessions", "--all")


def test_the_history_of_a_clone_that_is_gone_is_still_found(guest, bank):
    bank.rename(guest.home / "unseen")
    assert "number two" in guest.harness("search", "--all", "two")


def test_an_agent_gets_its_own_project(guest, bank):
    assert [row["id"] for row in guest.json("sessions", "--all", **AS_AN_AGENT)] == ["one"]
    assert "number two" not in guest.harness("search", "--all", "walrus", **AS_AN_AGENT)
    assert "for them alone" in refusal(guest, f"env -u {next(iter(AS_AN_AGENT))} harness search --all walrus")


def test_where_no_hook_can_ask_an_agent_is_refused(guest):
    assert "no hook runs here" in rejected(guest, "remember", "--global", "x", cwd=guest.home, **AS_AN_AGENT)


def test_a_global_requirement_holds_where_a_project_disables_rules(shop):
    shop.put("constitution.md", "```toml\ndisable = ['rules']\n```\n")
    shop.harness("rule", "add", "--global", "--before", "git push", "--require", "make lint", "--because", "CI")
    assert "`make lint` has not run" in refusal(shop, "git push")
