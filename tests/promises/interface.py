"""What a build offers to programs and configs: commands, slots, routes, hook commands and JSON keys."""

import json
import shlex

import click

from harness.cli.main import cli
from harness.project import slot_block
from harness.project.paths import Project
from harness.web import app
from tests.promises.stored import GONE, KEPT, transcript

_HOOK_FILES = (".claude/settings.json", ".codex/hooks.json")

# Each is run with --json, in this order, on the stored project.
JSON_COMMANDS = f"""\
slots
doctor
recall
recall cents
recall --deep magic links
recall {{decision}}
recall {{snapshot}}
status --session {KEPT["claude"]}
scratchpad --session {KEPT["claude"]}
scratchpad --session {KEPT["claude"]} --next 'Add the lock'
budget --session {KEPT["claude"]}
budget {{transcript}}
sessions
audit
rule list
grade {GONE["claude"]}
grade --transcript {{transcript}}
grade --entries {{entries}}
grade --compare {GONE["claude"]} {GONE["codex"]}
grade --compare host=claude host=codex
grade --list
pass-rate --window 36500d
pass-rate tdd --window 36500d
skills marker {{transcript}}
skills report
skills eval
skills harvest
learn --dry-run
learn
learn review
learn show P-001
learn show P-002
learn --retract-check
learn --unlearn P-001
remember 'Totals are cached' --file src/cart.py
handoff --session {KEPT["codex"]} --focus Totals --next Test --decision Cents --problem VAT --file src/cart.py
rule add --path dist --because built
import {{transcript}}
archive""".splitlines()


def commands():
    """Return each command's lines: its flags, choices and arguments."""
    return dict(_commands(cli, "harness"))


def _commands(command, path):
    context = click.Context(command)
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    options = [each for each in command.get_params(context) if isinstance(each, click.Option)]
    lines = [line for option in options for line in _option_lines(option)]
    lines += [line for at, each in enumerate(arguments, 1) for line in _parameter_lines(f"argument {at}", each)]
    yield path, lines
    if isinstance(command, click.Group):
        for name in command.list_commands(context):
            yield from _commands(command.get_command(context, name), f"{path} {name}")


def _option_lines(option):
    for flag in option.opts:
        if option.is_flag:
            yield flag
        else:
            yield from _parameter_lines(flag, option)


def _parameter_lines(name, parameter):
    yield f"{name} takes {parameter.nargs if parameter.nargs > 0 else 'many'}"
    if parameter.multiple:
        yield f"{name} repeats"
    if parameter.required:
        yield f"{name} is required"
    for choice in getattr(parameter.type, "choices", ()):
        yield f"{name} may be {choice}"


def slots():
    """Return each slot's default and example."""
    schemas = slot_block.schema()["properties"]
    return {name: [json.dumps(schema["default"]), schema["examples"][0]] for name, schema in schemas.items()}


def routes(place):
    rules = app.create(Project(str(place.project))).url_map.iter_rules()
    return {rule.rule: sorted(rule.methods) for rule in rules}


def hook_commands(place):
    """Return the event and the command of each hook that is registered, by file."""
    found = {}
    for name in _HOOK_FILES:
        events = json.loads((place.project / name).read_text())["hooks"]
        groups = [(event, group) for event in events for group in events[event]]
        found[name] = [f"{event} {hook['command']}" for event, group in groups for hook in group["hooks"]]
    return found


def json_keys(place):
    """Run every command that prints JSON, and return the key paths of each."""
    manifest = place.json("recall")
    entry = {"timestamp": "2020-01-01T00:00:00Z", "domain": "tasks", "operation": "list", "result": {"success": True}}
    values = {
        "decision": next(each["id"] for each in manifest if each.get("supersedes")),
        "snapshot": next(each["id"] for each in manifest if each.get("open_problems") and each["decisions"]),
        "transcript": transcript(place, KEPT["claude"]),
        "entries": place.put("../entries.jsonl", json.dumps(entry)),
    }
    found = {}
    for line in JSON_COMMANDS:
        done = place.attempt(*(word.format(**values) for word in shlex.split(line)), "--json")
        assert done.stdout, f"{line}: {done.stderr}"
        found[line] = key_paths(json.loads(done.stdout))
    return found


def key_paths(value):
    """Return such paths as `[].budget.used`, sorted."""
    return sorted(set(_key_paths(value, "")))


def _key_paths(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from _key_paths(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _key_paths(inner, f"{path}[]")
