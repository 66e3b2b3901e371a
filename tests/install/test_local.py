import json

import pytest

from tests.install.places import FOREIGN, settings
from tests.support import configure, init_in_process, rejected, tree


@pytest.mark.not_on("copilot", reason="it has another form, which tests/hosts/test_copilot_*.py tests")
def test_local_changes_no_tracked_file_and_hides_its_own(bare, host):
    for path in (".claude/settings.json", ".codex/hooks.json"):
        bare.put(path, json.dumps({"hooks": {"Stop": [FOREIGN]}}))
    bare.commit("The team's settings")
    before = tree(bare.project)
    bare.harness("init", "--yes", "--local")
    configure(bare, "archive_after_days=9")
    bare.harness("remember", "Use cents", "--kind", "decision")
    assert bare.git("status", "--porcelain") == ""
    wired = settings(bare, {"claude": ".claude/settings.local.json", "codex": ".codex/config.toml"}[host])
    assert f"{host} stop" in str(wired["hooks"]["Stop"])
    bare.harness("uninstall", "--purge")
    (bare.project / "constitution.md").unlink()
    assert tree(bare.project) == before


def test_a_worktree_of_a_local_install_stays_local_and_cannot_uninstall_it(bare):
    bare.harness("init", "--local", "--set", "archive_after_days=9")
    side = bare.worktree("side")
    bare.harness("init", cwd=side)
    assert (side / ".codex/hooks.json").exists()
    assert bare.json("slots", cwd=side)["archive_after_days"] == 9
    assert bare.git("status", "--porcelain") == bare.git("status", "--porcelain", cwd=side) == ""
    assert "main checkout" in rejected(bare, "uninstall", cwd=side)
    bare.harness("remember", "Use cents", "--kind", "decision", cwd=side)
    bare.harness("uninstall", "--purge")
    assert bare.git("status", "--porcelain") == bare.git("status", "--porcelain", cwd=side) == ""
    assert "main checkout first" in rejected(bare, "init", "--local", cwd=side)


def test_local_is_refused_over_an_uncommitted_shared_install(bare):
    init_in_process(bare)
    assert "installed here without --local" in rejected(bare, "init", "--local")


def test_local_does_not_change_a_tracked_constitution(bare):
    bare.put("constitution.md", "# Ours\n")
    bare.commit("Add a constitution")
    assert "which git tracks" in rejected(bare, "init", "--local")
