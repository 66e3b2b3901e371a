from pathlib import Path

import pytest

from harness.guard import scripts
from harness.project import Project, slot_block
from tests.support import Agent, configure

FORMAT_SCRIPT = ".harness/scripts/format-edit.sh"
OWN_FORMATTER = "\ufeff#!/bin/sh\r\ntouch own-ran\r\n"


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode())


def after_edit(agent, path):
    return agent.fire("post-tool-use", **agent.edit_call(path))


@pytest.mark.parametrize(
    ("source", "approved", "status"),
    [
        (None, "true\n", "absent"),
        ("true\n", None, "unapproved"),
        ("false\n", "true\n", "changed"),
        ("true\n", "true\n", "approved"),
        ("\ufefftrue\r\n", "true\n", "approved"),
    ],
)
def test_a_scripts_status(bare, source, approved, status):
    project = Project(str(bare.project))
    if source:
        bare.put(FORMAT_SCRIPT, source)
    if approved:
        write(scripts.approved(project, scripts.FORMAT), approved)
    assert scripts.status(project, scripts.FORMAT) == status


@pytest.mark.parametrize(
    ("name", "text", "is_on"),
    [
        (scripts.BANS, "true\n", False),
        (scripts.TYPECHECK, "", False),
        (scripts.TYPECHECK, f"#!/bin/sh\n{scripts.OFF}too slow\nmypy\n", False),
        (scripts.TYPECHECK, "mypy\n", True),
    ],
)
def test_whether_a_script_is_on(name, text, is_on):
    assert scripts.is_on(name, text, slot_block.defaults()) == is_on


@pytest.fixture
def formatting(tooled):
    tooled.put("pyproject.toml", "[tool.ruff]\n")
    configure(tooled, "format_on_edit=true")
    tooled.put("a b.py", "x=1\n")
    return tooled


def test_only_the_edited_file_is_formatted(formatting, host):
    other = formatting.put("c.py", "x=1\n")
    after_edit(Agent(formatting, host), "a b.py")
    assert (formatting.project / "a b.py").read_text() == "x = 1\n"
    assert other.read_text() == "x=1\n"


def test_a_file_outside_the_project_is_not_formatted(formatting):
    outside = formatting.put("../outside.py", "x=1\n")
    after_edit(Agent(formatting), "../outside.py")
    assert outside.read_text() == "x=1\n"


def test_a_changed_formatter_is_not_run_and_the_approved_one_is(formatting):
    formatting.put(FORMAT_SCRIPT, OWN_FORMATTER)
    after_edit(Agent(formatting), "a b.py")
    assert not (formatting.project / "own-ran").exists()
    assert (formatting.project / "a b.py").read_text() == "x = 1\n"


def test_the_user_hears_of_a_changed_formatter_once(formatting, host):
    formatting.put(FORMAT_SCRIPT, OWN_FORMATTER)
    agent = Agent(formatting, host)
    assert "has changed since it was approved" in after_edit(agent, "a b.py")["systemMessage"]
    assert after_edit(agent, "a b.py") == {}


def test_init_approves_a_changed_formatter(formatting):
    formatting.put(FORMAT_SCRIPT, OWN_FORMATTER)
    assert "Approved the changed" in formatting.harness("init")
    assert after_edit(Agent(formatting), "a b.py") == {}
    assert (formatting.project / "own-ran").exists()


def test_the_post_migration_script_follows_its_slot(bare):
    configure(bare, 'post_migration_command=echo "it\'s" done')
    assert bare.run(".harness/scripts/post-migration.sh").stdout == "it's done\n"
