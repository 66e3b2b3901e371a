"""A person's own value of every key that `init` writes still has its effect on the real host."""

import json
import re

import pytest
import tomli_w

from harness import hosts
from harness.project import SLOT_SCHEMA
from harness.test_bed.stage import DRIVERS, Stage
from tests.hosts import own_settings
from tests.hosts.test_real_now import DIALOG, NEEDING_PERMISSION, STARTED_AS
from tests.hosts.test_real_screen import comes_true, on_screen
from tests.install.places import settings
from tests.support import init_in_process, need, watched_place

SHOWN_ON_SCREEN = {
    ".claude/settings.local.json statusLine",
    ".codex/hooks.json hooks.PermissionRequest",
    ".codex/config.toml hooks.PermissionRequest",
}
# Of two with one name only one can be used, so `init` says that instead: see tests/install/test_namesakes.py.
NAMED_FILE = re.compile(r".*/(skills|agents)/.*")
NO_SETTINGS = re.compile(r"\.harness/.*|constitution\.md")
SERVER_TABLES = ("mcpServers", "mcp_servers")


@pytest.fixture(scope="module", params=hosts.NAMES)
def lived(request):
    """A host's name, and the outcomes of a person's sessions on it."""
    need(hosts.facts(request.param).EXECUTABLE)
    outcomes = []
    for session in own_settings.SESSIONS[request.param]:
        with watched_place() as place:
            outcome = session(place)
            outcome.keys = keys_in(place, "--cached", "--others")
            outcomes.append(outcome)
    return request.param, outcomes


def every_slot_on():
    """Return the options that switch on whatever can add a key, also slots that are newer than this test."""
    with open(SLOT_SCHEMA) as schema:
        slots = json.load(schema)["properties"]
    switches = [f"{name}=true" for name, slot in slots.items() if slot.get("type") == "boolean"]
    assignments = [*switches, own_settings.SERVERS, 'junior_reviewers=["security"]']
    return [word for assignment in assignments for word in ("--set", assignment)]


def keys_of(path, content):
    for key, value in content.items():
        if key in SERVER_TABLES:
            yield f"{path} {key}.*"
        elif isinstance(value, dict) and key != "statusLine":
            yield from (f"{path} {key}.{inner}" for inner in value)
        else:
            yield f"{path} {key}"


def keys_written(host, *, local):
    """Return each file that `init` writes for the host, with each key in it."""
    with watched_place() as place:
        if local:
            place.put(DRIVERS[host](place).hooks_file, "{}")
            place.commit("The team's hooks")
        init_in_process(place, "--host", host, *every_slot_on(), *(["--local"] if local else []))
        return keys_in(place, "--others")


def keys_in(place, *which_files):
    found = set()
    for path in place.git("ls-files", *which_files).splitlines():
        if not NO_SETTINGS.fullmatch(path) and not NAMED_FILE.fullmatch(path):
            found.update(keys_of(path, settings(place, path)) if path.endswith((".json", ".toml")) else [path])
    return found


def test_each_of_their_values_has_its_effect(lived):
    _, outcomes = lived
    assert [key for outcome in outcomes for key, survived in outcome.survived.items() if not survived] == []


def test_the_host_warns_of_nothing(lived):
    _, outcomes = lived
    assert [warning for outcome in outcomes for warning in outcome.warnings] == []


def test_no_key_is_written_that_is_not_tried_here(lived):
    host, outcomes = lived
    tried = SHOWN_ON_SCREEN.union(*(outcome.survived for outcome in outcomes))
    written = keys_written(host, local=False) | keys_written(host, local=True)
    paths = {key.split()[0] for key in written}
    # Some keys are written only for a person who has a value of their own.
    written |= {key for outcome in outcomes for key in outcome.keys if key.split()[0] in paths}
    assert written
    assert written - tried == set()


def test_their_status_line_shows(bare):
    need("claude")
    own = {"statusLine": {"type": "command", "command": "echo THEIR-OWN-LINE"}}
    own_settings.Person(bare, "claude").put(".claude/settings.json", json.dumps(own))
    with on_screen(Stage(bare, "claude").install("statusline=true"), []) as (terminal, _):
        terminal.wait_for("THEIR-OWN-LINE")


@pytest.mark.parametrize("ours_are_in_the_config", [False, True])
def test_their_hook_for_a_permission_runs(bare, ours_are_in_the_config):
    need("codex")
    person = own_settings.Person(bare, "codex")
    person.titles = ["PermissionRequest"]
    person.put(".codex/config.toml", tomli_w.dumps({"hooks": person.hooks()}))
    if ours_are_in_the_config:
        bare.put(".codex/hooks.json", '{"hooks": {}}')
        bare.commit("The team's hooks")
    bare.harness("init", "--yes", "--local")
    with on_screen(person.stage.driver("codex"), [NEEDING_PERMISSION["codex"]], STARTED_AS["codex"]) as (terminal, run):
        terminal.send("Fix the VAT rate")
        terminal.wait_for(DIALOG["codex"])
        assert comes_true(lambda: person.has_mark("PermissionRequest"))
        run.requests.clear()  # no Stop is to come
