"""Several versions in one team or one home."""

import json
import shutil
import sys

import pytest

from harness.base import release
from harness.project import PACKAGE
from tests.support import Agent, rejected

SKILL = ".claude/skills/recall/SKILL.md"


@pytest.fixture
def newer(bare):
    """Return a function that runs a copy of harness which calls itself 9.0.0 and words a skill otherwise."""
    copy = bare.folder / "newer/harness"
    shutil.copytree(PACKAGE, copy)
    version = copy / "base/release.py"
    version.write_text(version.read_text().replace(f'"{release.VERSION}"', '"9.0.0"'))
    skill = copy / "templates/skills/recall.md"
    skill.write_text(skill.read_text() + "\nNewer words.\n")

    def run(*arguments):
        done = bare.run(sys.executable, "-P", "-m", "harness", *arguments, PYTHONPATH=str(copy.parent))
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def record_version(place, version):
    path = place.project / ".harness/installed.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"rendered_by": version}))


def add_slots(place, text):
    path = place.project / "constitution.md"
    path.write_text(path.read_text().replace("disable = []\n", text))


def test_an_older_init_leaves_the_files_and_the_launchers_of_a_newer_one(bare, newer):
    newer("init", "--yes")
    bare.commit("Add harness")
    said = bare.harness("init", "--yes")
    assert "written by harness 9.0.0" in said
    assert "go on running harness 9.0.0" in said
    assert bare.git("status", "--porcelain") == ""
    assert bare.run(bare.launchers / "harness", "--version").stdout == "harness 9.0.0\n"


def test_it_goes_back_when_told_to(bare, newer):
    newer("init", "--yes")
    bare.harness("init", "--yes", "--downgrade")
    assert "Newer words" not in (bare.project / SKILL).read_text()
    assert bare.run(bare.launchers / "harness", "--version").stdout == f"harness {release.VERSION}\n"


def test_taking_the_launchers_over_is_said(shop, newer):
    assert "The hooks of all your projects now run this install" in newer("init", "--yes")


def test_doctor_names_both_mismatches(bare, newer):
    newer("init", "--yes")
    notes = " ".join(note["what"] for note in json.loads(bare.attempt("doctor", "--json").stdout)["notes"])
    assert f"written by harness 9.0.0, and this is harness {release.VERSION}" in notes
    assert "The hooks run another install, harness 9.0.0" in notes


def test_an_older_build_sets_no_slot_in_a_newer_project(shop):
    record_version(shop, "0.10.0")
    assert "--downgrade" in rejected(shop, "init", "--set", "learn_budget=1")


def test_a_newer_versions_slot_and_choice_only_warn(shop):
    record_version(shop, "9.0.0")
    add_slots(shop, 'archive_after_weeks = 2\ndisable = ["hints", "telepathy"]\n')
    assert shop.json("slots")["disable"] == ["hints"]
    assert "the slot archive_after_weeks, which harness" in shop.harness("init", "--yes")
    assert "systemMessage" not in Agent(shop).fire("session-start", source="startup")


def test_a_slot_like_none_of_ours_only_warns(shop):
    add_slots(shop, "telepathy = true\n")
    assert "the slot telepathy" in shop.harness("init", "--yes")


def test_a_misspelt_slot_is_still_an_error(shop):
    add_slots(shop, "archive_after_day = 2\n")
    assert "Did you mean archive_after_days?" in rejected(shop, "init", "--yes")
