import pytest

from harness.base import HarnessError, UsageError
from harness.insight import skill_files
from harness.project import Project
from tests.insight.support import put_skill


def the_skill(place):
    (skill,) = skill_files.installed(Project(str(place.project)))
    return skill


def instrument(place, name, *phases):
    return skill_files.instrument(Project(str(place.project)), str(name), list(phases))


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(str, id="plain"),
        pytest.param(lambda text: "\ufeff" + text.replace("\n", "\r\n"), id="on Windows"),
        pytest.param(lambda text: "\n" + text.rstrip(), id="loose ends"),
    ],
)
def test_a_description_reads_the_same_however_the_file_was_saved(bare, saved):
    put_skill(bare, "deploy", ">\n  Ship a release\n  to production", saved)
    assert the_skill(bare).description == "Ship a release to production"


@pytest.mark.parametrize(
    ("folder", "content", "problem"),
    [
        ("tdd", b"Body.\n", "no front matter"),
        ("tdd", b"---\ndescription: a: b: [\n---\n", "does not parse"),
        ("tdd", b"---\ndescription: caf\xe9\n---\n", "not UTF-8"),
        ("tdd", b"---\ndescription: 7\n---\n", "no description"),
        ("tdd", b"---\nname: other\ndescription: x\n---\n", "its folder is 'tdd'"),
        ("Bad_Name", b"---\ndescription: x\n---\n", "lower-case"),
    ],
)
def test_a_broken_skill_tells_its_problem(bare, folder, content, problem):
    put_skill(bare, folder, "").write_bytes(content)
    assert problem in the_skill(bare).problem


def test_the_command_adds_a_logging_section(shop):
    path = put_skill(shop, "tdd", "Tests")
    shop.harness("skills", "instrument", "tdd", "--phases", "red, green")
    assert "harness log tdd" in path.read_text()


def test_instrumenting_again_updates_the_section_in_its_place(bare):
    path = put_skill(bare, "tdd", "Tests")
    instrument(bare, "tdd", "red")
    path.write_text(path.read_text() + "\n## After\n")
    instrument(bare, path, "red", "green")
    text = path.read_text()
    assert text.count("## Logging") == 1
    assert "red, green" in text
    assert text.endswith("\n\n## After\n")


@pytest.mark.parametrize("own", ["```\n## Logging\nharness log\n```\n", "## Logging\n\nUse structlog.\n"])
def test_the_authors_own_logging_section_stays(bare, own):
    path = put_skill(bare, "tdd", "Tests", lambda text: text + own)
    original = path.read_text()
    instrument(bare, "tdd", "red")
    assert path.read_text().startswith(f"{original}\n## Logging")


def test_windows_line_endings_stay(bare):
    path = put_skill(bare, "tdd", "Tests", lambda text: text.replace("\n", "\r\n"))
    instrument(bare, "tdd", "red")
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")


def test_a_skill_outside_the_hosts_folders_is_named_by_its_folder(bare):
    path = bare.put("plugin/tdd/SKILL.md", "Body.\n")
    instrument(bare, path.parent, "red")
    assert "harness log tdd" in path.read_text()


def test_an_unknown_skill_is_refused_with_the_known_ones(bare):
    put_skill(bare, "tdd", "Tests")
    with pytest.raises(HarnessError, match=r"no skill ghost\. It has: tdd"):
        instrument(bare, "ghost", "red")


@pytest.mark.parametrize("phases", [(), ("red green",)])
def test_phases_that_are_no_plain_words_are_refused(bare, phases):
    with pytest.raises(UsageError, match="--phases"):
        instrument(bare, "tdd", *phases)


def test_our_own_skills_come_instrumented(shop):
    assert "harness log recall --phase fetch" in (shop.project / ".agents/skills/recall/SKILL.md").read_text()
