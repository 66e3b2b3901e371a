import pytest

from harness.base import clock
from harness.install.doctor import storage_checks
from harness.project import nearest_project
from harness.test_bed import transcripts
from tests.support import Agent, rejected, tree

PLACES = {
    "claude": ".claude/projects/slug/{}.jsonl",
    "codex": ".codex/sessions/2026/01/01/{}.jsonl",
    "copilot": ".copilot/session-state/{}/events.jsonl",
}


def earlier(place, host, name, cwd, days):
    path = place.home / PLACES[host].format(name)
    log = transcripts.begin(host, path, name, cwd, time=clock.ago(days * clock.DAY))
    return log.prompt(f"Build {name}").edit("a.py").reply("Built.")


@pytest.mark.every_host
def test_import_takes_this_projects_transcripts_once(bare, host):
    earlier(bare, host, "ledger", bare.project / "src", 3)
    earlier(bare, host, "ancient", bare.project, 100)
    earlier(bare, host, "foreign", bare.folder / "seed shop 2", 3)
    assert "1 earlier session" in bare.harness("init", "--yes")
    assert bare.json("import")["snapshots"] == 1
    (session,) = bare.json("sessions")
    (snapshot,) = bare.json("recall")
    assert session["objective"] == 'Last asked: "Build ledger"'
    assert session["calls"] == 1
    assert snapshot["ts"][:10] == clock.ago(3 * clock.DAY)[:10]
    assert snapshot["files_touched"][0]["path"] == "src/a.py"
    assert bare.json("audit")[0]["outcome"] == "ok"
    before = tree(bare.project)
    assert bare.json("import")["unchanged"] == 1
    assert tree(bare.project) == before
    assert "3 days ago" in Agent(bare).start()
    assert "not a Claude Code, Codex or Copilot CLI transcript" in rejected(bare, "import", "constitution.md")


def test_a_subagents_file_does_not_replace_its_parents_session(shop):
    parent, child = earlier(shop, "claude", "ledger", shop.project, 1), shop.folder / "child.jsonl"
    child.write_text(
        parent.path.read_text().replace('"isSidechain":false', '"isSidechain":true').replace("Build", "Help")
    )
    assert shop.json("import", str(parent.path), str(child))["subagents"] == 1
    assert shop.json("sessions")[0]["objective"] == 'Last asked: "Build ledger"'


def test_import_says_how_many_files_it_left_out_and_why(shop):
    earlier(shop, "codex", "ancient", shop.project, 100)
    earlier(shop, "codex", "foreign", shop.folder / "elsewhere", 3)
    gone = earlier(shop, "codex", "gone", shop.project, 3)
    gone.subagent("orphan").shell("ls")
    gone.path.rename(f"{gone.path}.zst")
    assert shop.json("import")["left_out"] == {"older": 1, "other_project": 1, "subagent": 1, "compressed": 1}
    assert "1 compressed" in shop.harness("import", f"{gone.path}.zst")


@pytest.mark.not_on("copilot", reason="a subagent has no file of its own")
def test_a_subagents_file_from_another_folder_joins_its_parent(shop, host):
    parent = earlier(shop, host, "ledger", shop.project, 1)
    moved = parent.subagent("helper").shell("make").path.rename(shop.folder / "agent-helper.jsonl")
    assert shop.json("import", str(moved), str(parent.path))["joined"] == 1
    assert {call["agent"] for call in shop.json("audit")} == {None, "helper"}


def test_rows_of_an_unknown_form_are_reported(shop, host):
    log = earlier(shop, host, "ledger", shop.project, 1)
    kind = {"claude": "assistant", "codex": "event_msg", "copilot": "user.message"}[host]
    log.row({"type": kind, "message": {"content": 7}, "payload": 7})
    assert shop.json("import")["unreadable_rows"] == 1
    (note,) = storage_checks.rows_are_readable(nearest_project(str(shop.project)))
    assert str(log.path) in note["what"]


def test_a_windows_path_is_not_joined_to_the_working_folder(shop):
    log = earlier(shop, "claude", "ledger", shop.project, 1)
    log.cwd = r"C:\shop"
    log.tool("Write", {"file_path": r"C:\shop\b.py"})
    shop.json("import", str(log.path))
    (snapshot,) = shop.json("recall")
    assert {file["path"] for file in snapshot["files_touched"]} == {"a.py", r"C:\shop\b.py"}
