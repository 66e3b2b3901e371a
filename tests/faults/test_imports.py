import pytest

from tests.faults.turns import whole_turn
from tests.support import plant

SLOW_LIBRARIES = {"click", "filelock", "jsonschema", "jinja2"}
SLOW_STANDARD_MODULES = {"tomllib", "dataclasses", "pathlib", "subprocess"}


@pytest.mark.every_host
def test_the_every_turn_hooks_load_nothing_slow(agent, shop):
    plant(shop, "decision", "Use cents", files=["src/**"])
    shop.harness("rule", "add", "--command", "npm install", "--because", "pnpm")
    whole_turn(agent)
    agent.prompt("Warm the caches")
    agent.before_edit("src/a.py")
    launcher = shop.launchers / "harness-hook"
    launcher.write_text(launcher.read_text().replace("-I -S", "-I -S -X importtime"))
    agent.log.turn()
    events = [
        ("session-start", {"source": "startup"}),
        ("user-prompt-submit", {"prompt": "Use cents"}),
        ("pre-tool-use", {"tool_name": "Bash", "tool_input": {"command": "npm test"}}),
        ("pre-tool-use", agent.edit_call("src/b.py")),
        ("stop", {}),
    ]
    for event, fields in events:
        report = shop.run(launcher, agent.host, event, stdin=agent.payload(**fields)).stderr
        loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
        assert "harness.hooks.run" in loaded, event
        assert loaded & (SLOW_LIBRARIES | SLOW_STANDARD_MODULES) == set(), event
        assert "snowballstemmer" not in loaded or event == "user-prompt-submit", event


def our_modules_loaded_by(agent, event, **fields):
    launcher = agent.place.launchers / "harness-hook"
    launcher.write_text(launcher.read_text().replace("-I -S", "-I -S -v"))
    report = agent.place.run(launcher, agent.host, event, stdin=agent.payload(**fields)).stderr
    return {line.split("'")[1] for line in report.splitlines() if line.startswith("import 'harness")}


@pytest.mark.not_on("copilot", reason="its payload needs variables")
def test_stop_loads_at_most_50_of_our_modules(agent):
    whole_turn(agent)
    agent.prompt("Go on")
    agent.log.turn()
    loaded = our_modules_loaded_by(agent, "stop")
    assert "harness.shell.steps" in loaded
    assert len(loaded) <= 50


@pytest.mark.not_on("copilot", reason="its payload needs variables")
def test_a_refusal_loads_at_most_30(agent, shop):
    shop.harness("rule", "add", "--command", "npm install", "--because", "pnpm")
    whole_turn(agent)
    loaded = our_modules_loaded_by(agent, "pre-tool-use", tool_name="Bash", tool_input={"command": "npm install"})
    assert "harness.guard.command_match" in loaded
    assert len(loaded) <= 30
