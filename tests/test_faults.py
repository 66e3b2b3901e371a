import json
import shlex
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from filelock import FileLock

from harness.hosts.events import EVENTS
from harness.project.paths import PACKAGE
from harness.test_bed import benchmark, scratch
from tests.support import Agent, context_of, hook_errors, plant, refusal_of, tree, unavailable

WIRED = [event for event in EVENTS if event != "post-tool-use"]
SLOW = {
    "click",
    "filelock",
    "jsonschema",
    "jinja2",
    "tomllib",
    "dataclasses",
    "typing",
    "pathlib",
    "subprocess",
    "hashlib",
    "datetime",
}


def whole_turn(agent, task="Fix the 验证 page"):
    agent.start()
    agent.prompt(task)
    agent.before_shell("ls")
    agent.before_edit("src/cart.py")
    agent.log.edit("src/cart.py").shell("pytest")
    agent.stop()
    agent.fire("pre-compact")
    agent.fire("session-end")


def doctor(place):
    return place.attempt("doctor", PATH="/usr/bin:/bin").stdout


def test_the_every_turn_hooks_load_nothing_slow(agent, shop):
    plant(shop, "decision", "Use cents", files=["src/**"])
    shop.harness("rule", "add", "--command", "npm install", "--because", "pnpm")
    whole_turn(agent)
    agent.prompt("Warm the caches")
    agent.before_edit("src/a.py")
    launcher = shop.launchers / "harness-hook"
    launcher.write_text(launcher.read_text().replace("-I -S", "-I -S -X importtime"))
    agent.log.turn()
    shell = {"tool_name": "Bash", "tool_input": {"command": "npm test"}}
    for event, fields in (
        ("session-start", {"source": "startup"}),
        ("user-prompt-submit", {"prompt": "Use cents"}),
        ("pre-tool-use", shell),
        ("pre-tool-use", agent.edit_call("src/b.py")),
        ("stop", {}),
    ):
        report = shop.run(launcher, agent.host, event, stdin=agent.payload(**fields)).stderr
        loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
        assert "harness.hooks.run" in loaded and not loaded & SLOW, event
    assert hook_errors(shop) == []


def test_a_hook_file_runs_by_itself(shop):
    done = shop.run(sys.executable, f"{PACKAGE}/hooks/session_start.py", "claude", stdin=Agent(shop).payload())
    assert "[harness] Memory of" in context_of(json.loads(done.stdout))


@pytest.mark.parametrize(
    ("event", "stdin", "cause"),
    [
        ("stop", "", "input was empty"),
        ("stop", "[1", "not a JSON object"),
        ("stop", "{}", "no session id"),
        ("nonsense", "{}", "Unknown host or event"),
        pytest.param("pre-tool-use", " " * 5_000_000, "over 4 MB", id="huge"),
    ],
)
def test_bad_input_blocks_nothing(shop, event, stdin, cause):
    done = shop.run(shop.launchers / "harness-hook", "claude", event, stdin=stdin)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "") and cause in doctor(shop)


def test_a_null_transcript_is_no_fault(agent, shop):
    for event in WIRED:
        agent.fire(event, transcript_path=None, prompt="Fix VAT")
    assert hook_errors(shop) == [] and "Fix VAT" in agent.pad


def test_a_held_lock_delays_no_session(shop):
    plant(shop, "observation", "Due", 40)
    plant(shop, "decision", "Standing")
    agent = Agent(shop)
    with FileLock(shop.project / ".harness/memory/sessions/.lock"):
        assert "Standing" in agent.start() and agent.fire("pre-compact") == {}
        assert "holds the lock" in doctor(shop)
    agent.fire("pre-compact")
    assert "session-snapshot" in shop.harness("recall")


@pytest.mark.parametrize(
    ("mount", "cause"),
    [
        ("mount --bind .harness .harness && mount -o remount,bind,ro .harness", "Read-only file system"),
        (
            "cp -r .harness ../h && mount -t tmpfs -o size=256k t .harness && cp -r ../h/. .harness; cat "
            "/dev/zero >.harness/fill",
            "No space left",
        ),
    ],
)
def test_an_unwritable_folder_stops_only_saving(shop, mount, cause):
    if shop.run("sh", "-c", "unshare -rm true").returncode:
        unavailable("there are no mount namespaces here")
    shop.harness("rule", "add", "--command", "rm", "--because", "never")
    plant(shop, "decision", "Standing")
    agent, harness = Agent(shop), shlex.quote(str(shop.launchers / "harness"))

    def run(command, stdin=""):
        return shop.run(
            "unshare", "-rm", "sh", "-c", f"({mount}) 2>/dev/null; {command}", stdin=stdin, PATH="/usr/bin:/bin"
        )

    assert "Standing" in run(agent.command("session-start"), agent.payload()).stdout
    call = agent.payload(tool_name="Bash", tool_input={"command": "rm x"})
    assert "never" in refusal_of(json.loads(run(agent.command("pre-tool-use"), call).stdout))
    assert "Standing" in run(f"{harness} recall").stdout
    saving = run(f"{harness} remember {'x' * 9000}")
    assert saving.returncode == 1 and "Not saved" in saving.stderr and cause in saving.stderr
    assert cause in run(f"{harness} doctor").stdout


@pytest.mark.parametrize("garbage", ["{", "[]", '{"cursor": 3, "summary": {"used": "x"}, "epoch": [], "next": 1}'])
def test_corrupt_state_is_rebuilt(agent, shop, garbage):
    whole_turn(agent)
    for path in (
        *agent.folder.glob("*.json"),
        agent.folder / "notes.json",
        *shop.project.glob(".harness/state/cache/*"),
    ):
        path.write_text(garbage)
    agent.prompt("continue")
    agent.stop()
    assert "Fix the 验证 page" in agent.pad and "Fix the 验证 page" in agent.start("compact")


def test_under_a_broken_constitution_the_last_good_slots_hold(agent, shop):
    agent.start()
    shop.put("constitution.md", "```toml\nhosts = [\n```\n")
    reply = agent.fire("session-start")
    assert "does not parse" in reply["systemMessage"] and "Memory of seed shop" in context_of(reply)


def test_a_deleted_folder_is_not_brought_back(agent, shop):
    shutil.rmtree(shop.project / ".harness")
    assert [agent.fire(event) for event in WIRED] == [{}] * len(WIRED) and not (shop.project / ".harness").exists()


def test_an_odd_path_and_an_environment_that_is_then_deleted():
    with scratch.fresh("Ann O'Neil (ext)/项目") as place:
        place.variables["PATH"] = "/usr/bin:/bin"
        place.harness("init", "--yes")
        environment = place.project / ".venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
        site = next(environment.glob("lib/*/site-packages"))
        (site / "ours.pth").write_text(f"{Path(PACKAGE).parent}\n{sysconfig.get_path('purelib')}\n")
        place.commit("Add harness")
        assert "installed inside this project" in place.run(environment / "bin/python", "-m", "harness", "init").stdout
        assert place.git("status", "--porcelain", "--untracked-files=no") == ""
        agent = Agent(place, "codex")
        whole_turn(agent)
        assert "Files edited: src/cart.py" in agent.pad and hook_errors(place) == []
        shutil.rmtree(environment)
        assert "is gone" in agent.fire("session-start")["systemMessage"] and agent.stop() == {}
        place.commit("Commits go on")
        assert place.run(place.launchers / "harness", "recall").returncode == 1


@pytest.mark.parametrize(
    "variables", [{"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}, {"LC_ALL": "ja_JP.SJIS", "PYTHONIOENCODING": "cp932"}]
)
def test_a_locale_that_is_not_utf8(shop, variables):
    shop.variables |= variables
    shop.harness("remember", "验证码 🔒")
    assert "验证码 🔒" in shop.harness("recall") and "验证码 🔒" in Agent(shop).start()


@pytest.mark.parametrize(
    "script",
    [
        "rm -rf .git",
        "rm -rf .git && git init -q",
        "git checkout -q --detach",
        "git init -q ../outer && cd ../outer && git -c protocol.file.allow=always submodule -q add '../seed "
        "shop' inner",
    ],
)
def test_repositories_of_every_kind(bare, script):
    assert bare.run("sh", "-c", script).returncode == 0
    bare.project = bare.folder / "outer/inner" if "submodule" in script else bare.project
    bare.harness("init", "--yes")
    whole_turn(Agent(bare))
    bare.harness("handoff", "--focus", "F", "--next", "Add the lock")
    told = Agent(bare, "codex").start()
    assert "Fix the 验证 page" in told and "Add the lock" in told and hook_errors(bare) == []


def test_two_projects_of_one_name_share_nothing(shop):
    twin = shop.folder / "elsewhere" / shop.project.name
    twin.mkdir(parents=True)
    shop.harness("init", str(twin))
    shop.harness("remember", "Only here")
    shop.harness("pause", cwd=twin)
    assert "Only here" in Agent(shop).start() and shop.json("recall", cwd=twin) == []


def test_huge_odd_and_half_written_lines_cost_only_themselves(agent, shop):
    agent.prompt("Fix\u2028VAT")
    agent.log.bookkeeping(50_000_000).edit("after.py").reply("Done.", 7000)
    with agent.log.path.open("a") as file:
        file.write('{"type":"user","mess')
    assert benchmark.peak_mb(shop, ["sh", "-c", agent.command("stop")], agent.payload()) < 60
    agent.fire("stop")
    assert "Fix VAT" in agent.pad and "after.py" in agent.pad and agent.json("budget")["used"] == 7000
    assert "over 4 MB" in doctor(shop)


def test_a_long_transcript_is_caught_up_over_several_hooks(shop):
    agent = Agent(shop)
    agent.log.grow_to(600 * 1024 * 1024).prompt("The last task").reply("Done.", 300_000)
    assert "82% used" in context_of(agent.before_shell("ls"))
    offsets = []
    while agent.log.path.stat().st_size not in offsets:
        assert benchmark.peak_mb(shop, ["sh", "-c", agent.command("stop")], agent.payload()) < 60
        offsets.append(json.loads((agent.folder / "fold.json").read_text())["cursor"]["offset"])
        assert offsets == sorted(set(offsets))
    assert "The last task" in agent.pad and (agent.folder / "fold.json").stat().st_size < 20_000


@pytest.mark.parametrize("padding", [0, 90_000])
def test_a_replaced_transcript_is_read_afresh(agent, padding):
    whole_turn(agent)
    other = Agent(agent.place, agent.host).log.prompt("Another task").bookkeeping(padding)
    other.path.replace(agent.log.path)
    agent.stop()
    assert "Another task" in agent.pad and "cart.py" not in agent.pad


def test_ids_and_symlinks_lead_nowhere_outside(shop):
    outside = shop.folder / "outside"
    outside.mkdir()
    (outside / "file").write_text("mine")
    before = tree(outside)
    whole_turn(Agent(shop, session="../../../../outside/x"))
    linked, planted = Agent(shop), Agent(shop)
    linked.folder.symlink_to(outside)
    planted.folder.mkdir()
    for path in (
        planted.folder / "audit.jsonl",
        planted.folder / "scratchpad.md",
        planted.folder / "../../hooks/claude.stop.json",
    ):
        path.unlink(missing_ok=True)
        path.symlink_to(outside / "file")
    for agent in (linked, planted):
        whole_turn(agent)
    shop.harness("log", "../../x", "--phase", "p", "--status", "pass", "--session", "../../../../outside/y")
    assert tree(outside) == before and "is a symlink" in doctor(shop)


def test_many_sessions_and_calls_leave_bounded_state(shop):
    """In one process, through the hooks' own entry. The benchmark times the hooks at 2,000 sessions."""
    source = """
import io, json, os, sys
from harness.hooks import run
def fire(event, session, **fields):
    sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps({"session_id": session, **fields}).encode()))
    run._run("claude", event, None, 0)
for number in range(200):
    fire("session-start", f"s{number}")
    fire("user-prompt-submit", f"s{number}", prompt="Fix the cart")
    for call in range(50):
        fire("pre-tool-use", f"s{number}", tool_name="Bash", tool_input={"command": "ls"}, tool_use_id=str(call))
    fire("stop", f"s{number}")
"""
    assert shop.run(sys.executable, "-c", source).returncode == 0 and hook_errors(shop) == []
    state = {path: len(content) for path, (content, _) in tree(shop.project / ".harness/state").items()}
    own = [size for path, size in state.items() if path.startswith("sessions/s199/")]
    assert len(own) <= 8 and sum(own) < 15_000
    assert len([path for path in state if not path.startswith("sessions/")]) < 25
