"""What a build offers to programs and configs: commands, slots, routes, hook commands, JSON keys and `api`."""

import inspect
import json
import shlex

import click

from harness import api, hosts
from harness.cli.main import cli
from harness.project import Project, slot_block
from harness.test_bed import server
from harness.test_bed.script import structured
from harness.test_bed.stage import Stage
from harness.web import app
from tests.promises import listings, stored
from tests.promises.stored import GONE, KEPT, transcript
from tests.support import configure, watched_place

_HOOK_FILES = (".claude/settings.json", ".codex/hooks.json", ".github/hooks/harness.json")
_GLOBAL_HOOK_FILES = (".claude/settings.json", ".codex/hooks.json", ".copilot/hooks/harness.json")

# Each is run with --json, in this order, on the project that 0.1.0 stored.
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
sessions --all
show {KEPT["claude"]}
search refunds
search cents
notes
audit
rule list
rule test 'git push --force'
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
rule add --command pytest --dry-run
notes edit {{decision}} 'Prices are whole cents'
notes unshare {{decision}}
notes share {{decision}}
forget {{decision}}
import {{transcript}}
forget --session {KEPT["codex"]}
archive""".splitlines()

# These start a real host, whose model gives the reply.
_FINDING = {"finding": "Loses money", "rule_source": "constitution.md"}
_VERDICT = {"verdict": "FAIL", "risk_score": 8, "blocking_items": [_FINDING], "advisory_items": [], "waiver_reason": ""}
_REPLIES = {
    "review src/cart.py": _VERDICT,
    "review src/cart.py --diagnose --focus totals": {
        "hypotheses": [{"summary": "a", "evidence": "b", "next_step": "c"}]
    },
    "skills eval --llm": {"choices": [{"case": 1, "skill": "review"}]},
}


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
    """Wire every host at both levels, and return the event and the command of each hook, by file."""
    every_host = [word for host in hosts.NAMES for word in ("--host", host)]
    place.harness("init", "--yes", "--global", *every_host)
    configure(place, "format_on_edit=true", f"hosts={json.dumps(list(hosts.NAMES))}")
    paths = {name: place.project / name for name in _HOOK_FILES}
    paths |= {f"~/{name}": place.home / name for name in _GLOBAL_HOOK_FILES}
    found = {}
    for name, path in paths.items():
        events = json.loads(path.read_text())["hooks"]
        groups = [(event, group) for event in events for group in events[event]]
        found[name] = [f"{event} {hook['command']}" for event, group in groups for hook in group["hooks"]]
    return found


def api_names():
    """Return each name of `harness.api`, a function's with its parameters."""
    functions = dict(inspect.getmembers(api, inspect.isfunction))
    return {name: [*inspect.signature(functions[name]).parameters] if name in functions else [] for name in api.__all__}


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


def json_keys_with_hosts(place):
    driver = Stage(place, "codex").install("auditor_model=codex")
    place.put(".harness/evals/routing.jsonl", '{"prompt": "Review this change", "expect": "review"}\n')
    printed = {}
    for line, reply in _REPLIES.items():
        with server.playing(driver, [structured(reply)]) as (address, _):
            printed[line] = place.attempt(*line.split(), "--json", **driver.variables(address)).stdout
    printed["test-bed --host codex T1"] = place.harness("test-bed", "--host", "codex", "T1", "--json")
    return {line: key_paths(json.loads(text)) for line, text in printed.items()}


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


def record():
    listings.write("commands", commands())
    listings.write("slots", slots())
    listings.write("api", api_names())
    with watched_place() as place:
        listings.write("hooks", hook_commands(place))
        listings.write("routes", routes(place))
    with watched_place() as place:
        stored.unpack(place)
        listings.write("json-keys", json_keys(place))
    with watched_place() as place:
        listings.write("json-keys-with-hosts", json_keys_with_hosts(place))
