import fcntl
import json
import os
import subprocess
import time

import pytest

from harness import api
from harness.project import Project
from harness.session import now
from tests.support import Agent, context_of

CART = "src/cart.py"
NOTICE = "Another live session"


def commit_the_cart_long_ago(place):
    """Git's times are whole seconds, and an edit in the second of a commit counts as part of it."""
    place.put(CART, "TOTAL = 0.0\n")
    place.run("git", "commit", "--no-verify", "--message", "Earlier", CART, GIT_COMMITTER_DATE="2020-01-01T00:00:00Z")


@pytest.fixture(autouse=True)
def settled_cart(shop):
    commit_the_cart_long_ago(shop)


def at_work(place, host="claude", prompt="Fix the VAT rate", **options):
    agent = Agent(place, host, **options)
    agent.start()
    agent.prompt(prompt)
    return agent


def state(agent):
    [row] = [each for each in agent.place.json("sessions") if each["id"] == agent.id]
    return row["state"], row["waiting_for"], row["waiting_on"]


def change(agent, path=CART):
    agent.before_edit(path)
    (agent.cwd / path).write_text(f"TOTAL = '{agent.id}'\n")


def reads(agent, path=CART):
    return context_of(agent.before_shell(f"cat {path}"))


def test_the_state_follows_the_hooks(shop):
    agent = at_work(shop)
    assert state(agent) == ("working", None, None)
    agent.stop("It is fixed. Shall I commit?")
    assert state(agent) == ("waiting", "prompt", "Shall I commit?")
    assert "Asks: Shall I commit?" in shop.harness("sessions")
    agent.prompt("Yes, commit it")
    assert state(agent) == ("working", None, None)
    agent.stop("Committed.")
    assert state(agent) == ("waiting", "prompt", None)
    agent.fire("session-end")
    assert state(agent) == ("ended", None, None)
    agent.start("resume")
    assert state(agent)[0] == "waiting"


def test_the_hook_that_sees_a_dialog_open_answers_nothing(shop):
    agent = at_work(shop, "codex")
    agent.before_shell("git push")
    payload = agent.payload(tool_name="Bash", tool_input={"command": "git push"})
    assert shop.run("sh", "-c", agent.command("permission-request"), stdin=payload).stdout == ""
    assert state(agent) == ("waiting", "permission", "Bash git push")


def test_without_a_sign_of_life_a_quiet_spell_ends_a_session(shop, monkeypatch):
    at_work(shop)
    later = time.time() + now.QUIET_SPELL + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert api.sessions(Project(str(shop.project)))[0]["state"] == "ended"


def test_an_open_session_outlasts_a_quiet_spell_and_ends_with_its_lock(shop, monkeypatch):
    agent = at_work(shop, "codex")
    path = shop.home / f".codex/thread-writer-locks/{agent.id}.lock"
    path.parent.mkdir(parents=True)
    with path.open("w") as lock, monkeypatch.context() as patch:
        fcntl.flock(lock, fcntl.LOCK_EX)
        later = time.time() + now.QUIET_SPELL + 1
        patch.setattr(time, "time", lambda: later)
        assert api.sessions(Project(str(shop.project)))[0]["state"] != "ended"
    assert state(agent)[0] == "ended"


def test_a_killed_process_ends_its_session_though_its_file_stays(shop):
    agent = at_work(shop)
    agent.before_shell("rm -r build")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        status = {"sessionId": agent.id, "status": "waiting", "waitingFor": "permission prompt"}
        path = shop.home / f".claude/sessions/{process.pid}.json"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(status))
        assert "Needs permission: Bash rm -r build" in shop.harness("sessions")
        process.kill()
    assert state(agent)[0] == "ended"


@pytest.mark.skipif(not os.path.isdir("/proc"), reason="only Linux tells when a process began")
def test_another_process_with_the_same_id_is_no_sign_of_life(shop):
    agent = at_work(shop)
    path = shop.home / f".claude/sessions/{os.getpid()}.json"
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"sessionId": agent.id, "status": "busy", "procStart": "1"}))
    assert state(agent)[0] == "ended"


@pytest.mark.parametrize("options", [[], ["--all"]])
def test_live_sessions_come_first_with_their_worktrees(shop, options):
    tree = shop.folder / "invoices"
    shop.git("worktree", "add", "--quiet", str(tree))
    older = at_work(shop, cwd=tree)
    at_work(shop).fire("session-end")
    rows = shop.json("sessions", *options)
    assert [(row["state"], row["worktree"]) for row in rows] == [("working", str(tree)), ("ended", str(shop.project))]
    assert [row["id"] for row in shop.json("sessions", "--limit", "1", *options)] == [older.id]
    assert {"working", "invoices"} <= set(shop.harness("sessions", *options).splitlines()[1].split())


# Two sessions on one file


def test_a_session_is_told_once_of_anothers_change_and_is_not_refused(agent, shop):
    other = at_work(shop)
    change(other)
    reply = agent.before_edit(CART)
    assert f'titled "Fix the VAT rate", has changed "{CART}"' in context_of(reply)
    assert "permissionDecision" not in json.dumps(reply)
    assert NOTICE not in reads(agent)
    assert NOTICE not in reads(other)


def test_a_read_is_told_too_also_of_a_new_file(shop):
    change(at_work(shop), "src/[id].py")
    assert NOTICE in reads(Agent(shop), "'src/[id].py'")


@pytest.mark.parametrize("then", ["ended", "committed", "undone"])
def test_a_change_that_is_over_is_not_told_nor_taken_for_a_later_one(shop, then):
    other = at_work(shop)
    change(other)
    if then == "ended":
        other.fire("session-end")
    elif then == "committed":
        shop.git("commit", "--quiet", "--all", "--no-verify", "--message", "Fix VAT")
    else:
        shop.git("checkout", CART)
    agent = Agent(shop)
    assert NOTICE not in context_of(agent.before_edit(CART))
    shop.put(CART, "TOTAL = 2\n")
    assert NOTICE not in reads(agent)


def test_an_edit_that_never_happened_is_not_told(shop):
    shop.put(CART, "TOTAL = 'by the user'\n")
    at_work(shop).before_edit(CART)
    assert NOTICE not in reads(Agent(shop))


def test_a_change_in_another_worktree_is_not_told(shop):
    tree = shop.folder / "invoices"
    shop.git("worktree", "add", "--quiet", str(tree))
    change(at_work(shop, cwd=tree))
    shop.put(CART, "TOTAL = 'by the user'\n")
    assert NOTICE not in reads(Agent(shop))
