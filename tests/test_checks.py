"""Mistakes are planted in a copy of the source, and the checks that CI runs must report each."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
IMPORTS = """\
from harness.base.steps import CallStep, Step
from harness.guard import rules
from harness.hooks.run import Hook
from harness.insight import grades
from harness.memory.reader import Memory
"""
# An expression with a gap, the word that belongs there, and the mistake.
MISTAKES = {
    "slot": ('hook.slots["{}"]', "learn_budget", "learn_budgte"),
    "disable_part": ('hook.wants("{}")', "snapshots", "snapshot"),
    "entry_key": ('memory.recent[0]["{}"]', "feature", "featrue"),
    "rule_key": ('rules.load(hook.project)[0]["{}"]', "because", "becuase"),
    "grade_key": ('grades.of_session(hook.session)["{}"]', "totalScore", "total_score"),
    "session_state_key": ('hook.session.summary["{}"]', "prompts", "promts"),
    "step_kind": ('step["kind"] == "{}"', "compaction", "compact"),
    "key_of_another_step_kind": ('step["kind"] == "{}" and step["edits"]', "call", "prompt"),
    "outcome": ('call["outcome"] == "{}"', "failed", "error"),
}


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    shutil.copytree(ROOT / "harness", folder / "harness", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", folder)
    return folder


def run(tool, *arguments, cwd):
    command = [Path(sys.executable).with_name(tool), *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True).stdout


def plant_expression(source, name, expression):
    signature = "def planted(hook: Hook, memory: Memory, step: Step, call: CallStep) -> object:"
    path = f"harness/cli/{name}.py"
    (source / path).write_text(f"{IMPORTS}\n{signature}\n    return {expression}\n")
    return path


def errors_in(report, file_name):
    return [line for line in report.splitlines() if f"/{file_name}:" in line and ": error:" in line]


# Each tool runs once, so its mistakes share a test: parallel workers would each run it again.
def test_mypy_reports_each_mistake_and_not_its_correction(source):
    paths = ["harness/hosts/codex/context.py"]
    for name, (expression, right, wrong) in MISTAKES.items():
        paths.append(plant_expression(source, f"right_{name}", expression.format(right)))
        paths.append(plant_expression(source, f"wrong_{name}", expression.format(wrong)))
    window = source / "harness/hosts/codex/context.py"
    window.write_text(window.read_text().replace("def count(self, line: bytes", "def count(self, line: str"))

    report = run("mypy", "--cache-dir=/dev/null", *paths, cwd=source)

    assert [name for name in MISTAKES if not errors_in(report, f"wrong_{name}.py")] == []
    assert [error for name in MISTAKES for error in errors_in(report, f"right_{name}.py")] == []
    assert "incompatible with supertype" in "".join(errors_in(report, "context.py"))


def test_import_linter_reports_a_circle_and_an_upward_import(source):
    (source / "harness/memory/hen.py").write_text("from harness.memory import egg\n")
    (source / "harness/memory/egg.py").write_text("def later() -> None:\n    from harness.memory import hen\n")
    (source / "harness/base/upward.py").write_text("from harness.memory import reader\n")

    report = " ".join(run("lint-imports", "--no-cache", cwd=source).split())

    assert "No circles BROKEN" in report
    assert ".egg -> .hen" in report or ".hen -> .egg" in report
    assert "harness.base.upward -> harness.memory.reader" in report
