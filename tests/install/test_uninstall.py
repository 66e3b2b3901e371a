from tests.install.places import type_answers
from tests.support import tree


def test_pause_silences_every_hook(agent, shop):
    shop.harness("pause")
    assert agent.start() == ""
    assert shop.json("sessions") == []
    assert shop.git("status", "--porcelain") == ""
    shop.harness("resume")
    assert "[harness] Memory of" in agent.start()


def test_uninstall_keeps_memory(shop):
    shop.harness("remember", "Staging resets on Mondays")
    shop.harness("uninstall")
    assert "Staging resets" in shop.harness("recall")


def test_uninstall_removes_the_wiring(shop):
    shop.harness("uninstall")
    wiring = (".claude", ".codex", ".agents", ".git/hooks/pre-commit")
    assert [name for name in wiring if (shop.project / name).exists()] == []


def test_purge_deletes_memory(shop):
    shop.harness("remember", "Staging resets on Mondays")
    shop.harness("uninstall", "--purge")
    assert not (shop.project / ".harness").exists()
    assert not (shop.project / ".git/harness").exists()


def test_a_declined_purge_changes_nothing(shop):
    before = tree(shop.project)
    assert type_answers(shop, "n\n", "uninstall", "--purge") == 1
    assert tree(shop.project) == before


def test_an_edited_skill_stays(shop):
    skill = shop.put(".claude/skills/review/SKILL.md", "My own.\n")
    shop.harness("uninstall")
    assert skill.read_text() == "My own.\n"
