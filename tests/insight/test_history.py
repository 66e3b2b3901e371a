import pytest

from harness.base import clock
from harness.install.doctor import storage_checks
from harness.project import nearest_project
from harness.test_bed import transcripts
from tests.session.past import listed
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
    bare.harness("init", "--yes", "--no-import")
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
    ((what, _),) = storage_checks.rows_are_readable(nearest_project(str(shop.project)))
    assert str(log.path) in what


def test_a_windows_path_is_not_joined_to_the_working_folder(shop):
    log = earlier(shop, "claude", "ledger", shop.project, 1)
    log.cwd = r"C:\shop"
    log.tool("Write", {"file_path": r"C:\shop\b.py"})
    shop.json("import", str(log.path))
    (snapshot,) = shop.json("recall")
    assert {file["path"] for file in snapshot["files_touched"]} == {"a.py", r"C:\shop\b.py"}


def test_init_imports_sessions_of_any_age_once_and_ends_with_what_to_ask(bare):
    earlier(bare, "claude", "ledger", bare.project, 100).subagent("helper").shell("make")
    earlier(bare, "codex", "foreign", bare.folder / "elsewhere", 3)
    before, _, after = bare.harness("init", "--yes").partition("Imported 1 session")
    assert "redacted, in ~/.local/share/harness. `init --no-import`" in before
    assert "harness search" in after
    assert bare.json("search", "ledger")[0]["session"] == "ledger"
    assert listed(bare) == ["ledger"]
    assert "Import" not in bare.harness("init", "--yes")


@pytest.mark.parametrize("option", ["--no-import", '--set=disable=["history"]', "--set=history_days=30"])
def test_init_imports_nothing_that_is_not_wanted(bare, option):
    earlier(bare, "claude", "ledger", bare.project, 40)
    bare.harness("init", "--yes", option)
    assert listed(bare) == []


@pytest.fixture
def repositories(bare):
    for name in ("library", "client"):
        bare.git("init", "--quiet", str(bare.folder / name))
        earlier(bare, "codex", name, bare.folder / name / "gone", 120)
    earlier(bare, "claude", "ledger", bare.project, 3)
    earlier(bare, "claude", "loose", bare.home, 3)
    return [bare.folder / "library", bare.folder / "client"]


@pytest.mark.parametrize("options", [[], ["--no-import"]])
def test_every_repository_but_an_excluded_one_is_imported_and_none_is_changed(bare, repositories, options):
    library, client = repositories
    before = tree(library)
    bare.harness("init", "--global", "--set", f'exclude=["{client}"]', *options)
    if options:
        assert listed(bare, "--all") == []
        assert [row["sessions"] for row in bare.json("import", "--all")] == [1, 1]
    bare.harness("init", "--global", "--no-import", "--set", "exclude=[]")
    assert sorted(listed(bare, "--all")) == ["ledger", "library"]
    assert "«library»" in bare.harness("search", "library", cwd=library)
    assert tree(library) == before


def test_import_all_needs_no_global_install_and_init_keeps_what_it_took(bare, repositories):
    bare.harness("import", "--all", cwd=bare.home)
    assert sorted(listed(bare, "--all")) == ["client", "ledger", "library"]
    bare.harness("init", "--yes", "--no-import")
    assert listed(bare) == ["ledger"]
    assert len(bare.json("recall")) == 1


def test_an_agent_imports_only_its_own_project(shop, repositories):
    Agent(shop).harness("import", "--all")
    assert listed(shop, "--all") == ["ledger"]
