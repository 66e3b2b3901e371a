"""Today's build offers all that release 0.2.0 did."""

import json
import tomllib

import pytest

from tests.promises import interface, listings
from tests.support import configure, need

COMMANDS = listings.read("commands")
SLOTS = listings.read("slots")


def missing(promised, offered):
    return [
        f"{heading}: {line}"
        for heading, lines in promised.items()
        for line in lines
        if line not in offered.get(heading, [])
    ]


def requirements(commands):
    return {name: [line for line in commands[name] if line.endswith(" is required")] for name in COMMANDS}


def test_every_command_takes_its_flags_choices_and_arguments():
    promised = {name: [line for line in lines if not line.endswith(" is required")] for name, lines in COMMANDS.items()}
    assert missing(promised, interface.commands()) == []


def test_no_command_requires_more_than_it_did():
    assert missing(requirements(interface.commands()), COMMANDS) == []


def test_every_slot_has_its_default(shop):
    defaults = {name: json.loads(default) for name, (default, _) in SLOTS.items()} | {"project_name": "seed shop"}
    slots = shop.json("slots")
    assert {name: slots[name] for name in SLOTS} == defaults


def test_every_slot_takes_its_released_example(shop):
    examples = [example for _, example in SLOTS.values()]
    assignments = {name: example.replace(" = ", "=", 1) for name, (_, example) in SLOTS.items()}
    shop.harness("init", "--yes", "--global", "--set", assignments.pop("exclude"))  # no project may set it
    configure(shop, *assignments.values())
    slots = shop.json("slots")
    assert {name: slots[name] for name in SLOTS} == tomllib.loads("\n".join(examples))


def test_every_route_takes_its_methods(shop):
    assert missing(listings.read("routes"), interface.routes(shop)) == []


def test_init_registers_the_same_hook_commands(shop):
    """Codex trusts a hook by its command, so a changed one would stop running."""
    assert missing(listings.read("hooks"), interface.hook_commands(shop)) == []


def test_the_api_has_its_names_and_parameters():
    promised, offered = listings.read("api"), interface.api_names()
    assert promised.keys() - offered.keys() == set()
    assert missing(promised, offered) == []


def test_every_json_output_has_its_keys(released):
    assert missing(listings.read("json-keys"), interface.json_keys(released)) == []


def test_every_json_output_that_takes_a_real_host_has_its_keys(bare):
    need("codex")
    assert missing(listings.read("json-keys-with-hosts"), interface.json_keys_with_hosts(bare)) == []


@pytest.mark.parametrize("command", [name for name, lines in COMMANDS.items() if "--json" in lines])
def test_every_command_with_json_has_recorded_keys(command):
    recorded = [*listings.read("json-keys"), *listings.read("json-keys-with-hosts")]
    assert any(f"harness {line} ".startswith(f"{command} ") for line in recorded)
