from harness.base import clock
from harness.test_bed import transcripts
from tests.support import Agent, rejected, tree


def earlier(place, host, name, cwd, days):
    folder = ".claude/projects/slug" if host == "claude" else ".codex/sessions/2026/01/01"
    path = place.home / folder / f"{name}.jsonl"
    log = transcripts.begin(host, path, name, cwd, time=clock.ago(days * clock.DAY))
    return log.prompt(f"Build {name}").edit("a.py").reply("Built.")


def test_import_takes_this_projects_transcripts_once(bare, host):
    earlier(bare, host, "ledger", bare.project / "src", 3)
    earlier(bare, host, "ancient", bare.project, 100)
    earlier(bare, host, "foreign", bare.folder / "seed shop 2", 3)
    assert "1 earlier session" in bare.harness("init", "--yes")
    assert bare.json("import")["snapshots"] == 1
    (session,) = bare.json("sessions")
    (snapshot,) = bare.json("recall")
    assert session["objective"] == "Build ledger"
    assert session["calls"] == 1
    assert snapshot["ts"][:10] == clock.ago(3 * clock.DAY)[:10]
    assert snapshot["files_touched"][0]["path"] == "src/a.py"
    assert bare.json("audit")[0]["outcome"] == "ok"
    before = tree(bare.project)
    assert bare.json("import")["unchanged"] == 1
    assert tree(bare.project) == before
    assert "3 days ago" in Agent(bare).start()
    assert "not a Claude Code or Codex transcript" in rejected(bare, "import", "constitution.md")


def test_a_subagents_file_does_not_replace_its_parents_session(shop):
    parent, child = earlier(shop, "claude", "ledger", shop.project, 1), shop.folder / "child.jsonl"
    child.write_text(
        parent.path.read_text().replace('"isSidechain":false', '"isSidechain":true').replace("Build", "Help")
    )
    assert shop.json("import", str(parent.path), str(child))["subagents"] == 1
    assert shop.json("sessions")[0]["objective"] == "Build ledger"
