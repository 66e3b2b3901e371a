import contextlib
import errno
import json
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from harness import api, hosts
from harness.cli import main
from harness.hosts.events import EVENTS
from tests import reference
from tests.support import Agent, plant, rejected

ROOT = Path(__file__).parents[1]
DOCS = sorted((ROOT / "docs").glob("*.md"))


def on_a_terminal(place, *arguments, **variables):
    """Return what a command writes to a terminal."""
    ours, theirs = pty.openpty()
    command = [place.launchers / "harness", *arguments]
    variables = place.variables | {"PATH": "/usr/bin:/bin"} | variables
    shown = b""
    with subprocess.Popen(command, cwd=place.project, env=variables, stdout=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode()


def links_in_the_docs():
    pages = [*ROOT.glob("*.md"), *DOCS]
    return [page.parent / link for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]


def break_commands(monkeypatch, error):
    def fail(folder):
        raise error

    monkeypatch.setattr(api, "open_project", fail)


def test_help_opens_with_ten_everyday_commands_and_their_examples(bare):
    everyday, _, _ = bare.harness("--help").partition("More commands")
    assert len(re.findall(r"\$ harness ([\w-]+)", everyday)) == 10


def test_help_names_every_command_but_those_that_only_programs_call(bare):
    named = set(re.findall(r"[\w-]+", bare.harness("--help")))
    assert set(main.cli.list_commands(None)) - named == {"mcp", "statusline", "gate", "log"}


def test_no_arguments_print_the_commands_by_subject(bare):
    assert "\n  Guard rails  review\n" in bare.attempt().stdout


def test_the_version_is_one_line(bare):
    assert re.fullmatch(r"harness \d+\.\d+\.\d+\n", bare.harness("--version"))


def test_a_wrong_option_is_two_lines_that_lead_to_the_help(bare):
    assert rejected(bare, "remember", "--kind", "x", code=2).splitlines()[1:] == ["See `harness remember --help`."]


def test_an_unknown_command_is_a_wrong_call(bare):
    assert "No such command 'nope'" in rejected(bare, "nope", code=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["handoff", "--focus", " ", "--next", "a"], "must not be empty"),
        (["scratchpad", *["--context", "a"] * 4], "3 context bullets"),
        (["grade", "abc", "--list"], "Give one of"),
        (["grade", "--list", "--otel", "src/cart.py"], "a single grade"),
        (["grade", "--rubric", "cleo"], "cleo grades --entries"),
    ],
)
def test_a_wrong_call_is_told_before_a_missing_project(bare, arguments, cause):
    assert cause in rejected(bare, *arguments, code=2)


@pytest.mark.parametrize(
    ("error", "told"),
    [
        (OSError(errno.ENOSPC, "Disk full", "a.jsonl"), "Not saved. Disk full: a.jsonl\nFree some space"),
        (OSError(errno.EROFS, "Read-only"), "Not saved. Read-only\nIn a sandbox"),
        (OSError(errno.EIO, "Bad disk"), "harness: Bad disk\n"),
        (KeyboardInterrupt(), "harness: Stopped.\n"),
        (ValueError("a bug"), "ValueError: a bug\nTry `harness doctor`."),
    ],
)
def test_a_failure_becomes_a_message(monkeypatch, capsys, error, told):
    monkeypatch.delenv("HARNESS_DEBUG", raising=False)
    break_commands(monkeypatch, error)
    assert main.run(["sessions"]) == 1
    assert told in capsys.readouterr().err


def test_harness_debug_lets_a_bug_rise(monkeypatch):
    monkeypatch.setenv("HARNESS_DEBUG", "1")
    break_commands(monkeypatch, ValueError("a bug"))
    with pytest.raises(ValueError, match="a bug"):
        main.run(["sessions"])


def test_the_shell_completes_a_subcommand(shop):
    script = 'eval "$(harness completion bash)"; COMP_WORDS=(harness learn ap); COMP_CWORD=2; '
    script += "_harness_completion harness; echo $COMPREPLY"
    assert shop.run("bash", "-c", script, PATH=f"{shop.launchers}:/usr/bin:/bin").stdout == "approve\n"


@pytest.mark.parametrize(("no_colour", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(shop, no_colour, coloured):
    assert ("\x1b[" in on_a_terminal(shop, "doctor", NO_COLOR=no_colour)) is coloured


@pytest.mark.parametrize("options", [[], ["--all"]])
@pytest.mark.parametrize("columns", [80, 160])
def test_a_table_fits_the_terminal(shop, options, columns):
    Agent(shop).prompt("Fix the [bold]total of the cart when a coupon and a gift card are both used")
    shown = on_a_terminal(shop, "sessions", *options, COLUMNS=str(columns), NO_COLOR="1")
    assert "[bold]total" in shown
    assert max(map(len, shown.splitlines())) <= columns


def test_json_escapes_a_control_code_and_keeps_it(shop):
    shown = shop.harness("recall", plant(shop, "observation", "a\x9bb"), "--json")
    assert "\x9b" not in shown
    assert json.loads(shown)["summary"] == "a\x9bb"


def test_entries_fetched_before_an_unknown_id_are_printed(shop):
    done = shop.attempt("recall", plant(shop, "observation", "Carts expire"), "OBS-1")
    assert done.returncode == 1
    assert "summary: Carts expire" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["recall"], "Memory is empty. Add to it with `harness remember`."),
        (["recall", "zebra"], "Nothing matches. --deep searches the archive and past sessions too."),
        (["recall", "zebra", "--deep"], "Nothing matches."),
        (["archive"], "Archived 0 entries."),
        (["audit"], "No call matches."),
        (["grade", "--list"], "No grade is saved yet."),
        (["import"], "The hosts hold no transcript of this project from that time."),
        (["pass-rate"], "no data (window: 7d)"),
        (["skills", "harvest"], "0 proposed, 0 written."),
    ],
)
def test_an_empty_project_says_so(shop, arguments, told):
    assert shop.harness(*arguments) == told + "\n"


def test_status_names_the_session_and_its_host(agent):
    agent.prompt("Fix the cart")
    assert agent.harness("status").startswith(f"Session {agent.id} on {agent.host}\nBudget: ")


@pytest.mark.parametrize("command", ["status", "statusline"])
def test_a_pause_is_shown(shop, command):
    Agent(shop).prompt("Fix the cart")
    shop.harness("pause")
    assert " paused" in shop.harness(command)


def test_the_status_line_is_empty_outside_a_project(bare):
    assert bare.harness("statusline") == "\n"


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text() == reference.text(), "run: python -m tests.reference"


def test_each_event_has_a_hook_file():
    modules = {path.stem for path in (ROOT / "hooks").glob("[!_]*.py")}
    assert modules == {"run", *(event.replace("-", "_") for event in EVENTS)}


def test_each_event_is_in_the_hosts_config(host):
    configs = "".join(path.read_text() for path in (ROOT / "cli_configs" / host).glob("*.json"))
    assert [event for event in hosts.facts(host).EVENT_TITLES if f" {host} {event} " not in configs] == []


def test_each_event_is_in_the_docs(host):
    page = (ROOT / "docs/architecture.md").read_text()
    assert [title for title in hosts.facts(host).EVENT_TITLES.values() if f"| {title} |" not in page] == []


def test_each_page_of_the_docs_is_linked():
    assert set(DOCS) - set(links_in_the_docs()) == set()


def test_links_in_the_docs_lead_somewhere():
    assert [link for link in links_in_the_docs() if not link.exists()] == []


def test_every_choice_is_taken_in_any_case():
    commands = [main.cli.get_command(None, name) for name in main.cli.list_commands(None)]
    commands += [sub for command in commands for sub in getattr(command, "commands", {}).values()]
    options = [(command.name, option) for command in commands for option in command.params]
    assert [(name, option.name) for name, option in options if getattr(option.type, "case_sensitive", False)] == []


def test_a_choice_in_another_case_gives_its_own_spelling(shop):
    shop.harness("log", "tdd", "--phase", "red", "--status", "PASS")
    assert shop.json("pass-rate", "tdd", "--window", "7D")["pass"] == 1
