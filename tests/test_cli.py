import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from harness import hosts
from harness.cli.main import cli
from harness.hosts.events import EVENTS
from harness.hosts.wire import EVENT_TITLES
from tests import reference
from tests.support import rejected

ROOT = Path(__file__).parents[1]


def test_help_groups_the_commands_with_an_example_each(bare):
    text = bare.harness("--help")
    assert all(f"$ harness {name}" in text for name in cli.list_commands(None)) and "\nGuard rails:\n" in text
    assert re.fullmatch(r"harness \d+\.\d+\.\d+\n", bare.harness("--version"))
    assert len(rejected(bare, "remember", "--kind", "x", code=2).splitlines()) == 2


def test_shell_completion(shop):
    script = 'eval "$(harness completion bash)"; COMP_WORDS=(harness learn ap); COMP_CWORD=2; '
    script += "_harness_completion harness; echo $COMPREPLY"
    assert shop.run("bash", "-c", script, PATH=f"{shop.launchers}:/usr/bin:/bin").stdout == "approve\n"


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_no_color(shop, no_colour):
    ours, theirs = pty.openpty()
    variables = shop.variables | {"NO_COLOR": no_colour, "PATH": "/usr/bin:/bin"}
    subprocess.run([shop.launchers / "harness", "doctor"], cwd=shop.project, env=variables, stdout=theirs)
    assert (b"\x1b[" in os.read(ours, 65536)) != bool(no_colour)


def test_the_reference_is_up_to_date():
    assert reference.PAGE.read_text() == reference.text(), "run: python -m tests.reference"


def test_hooks_configs_and_docs_name_the_same_events():
    assert {path.stem for path in (ROOT / "hooks").glob("[!_]*.py")} == {"run", *(e.replace("-", "_") for e in EVENTS)}
    configs = "".join(path.read_text() for path in (ROOT / "cli_configs").rglob("*.json"))
    for event, title in EVENT_TITLES.items():
        assert all(f" {host} {event} " in configs for host in hosts.NAMES)
        assert f"| {title} |" in (ROOT / "docs/architecture.md").read_text()


def test_links_in_the_docs_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [page.parent / link for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text())]
    assert set(pages[1:]) <= set(links) and [link for link in links if not link.exists()] == []
