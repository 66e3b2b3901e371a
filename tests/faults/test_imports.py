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
