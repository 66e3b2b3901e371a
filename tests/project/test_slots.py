import pytest

from harness.base import HarnessError
from harness.project import slot_block, slots


def block(body):
    return f"# Rules\n```toml\n{body}\n```\n"


def read(folder, text):
    path = folder / "constitution.md"
    path.write_bytes(text.encode())
    return slot_block.read(str(path))


@pytest.mark.parametrize(
    "text",
    [
        block("learn_budget = 5").replace("\n", "\r\n"),
        "\ufeff```toml\nlearn_budget = 5\n```",
        "~~~ TOML\nlearn_budget = 5\n~~~\n",
        block("[tool.ruff]\nfix = true") + block("learn_budget = 5"),
    ],
)
def test_slots_are_found_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == {"learn_budget": 5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n```toml\nlearn_budget = 5\n", "constitution.md:2: the toml block is never closed"),
        ("\nlearn_budget = 5\n", "constitution.md:2: learn_budget is outside"),
        (block("learn_budget = 5") + block("statusline = true"), "blocks at lines 2 and 6"),
        (block("learn_budget = "), "does not parse.*line 3"),
        (block("<<<<<<< HEAD\nlearn_budget = 5\n=======\n>>>>>>> side"), "has a merge conflict"),
        (block("lern_budget = 5"), "unknown slot lern_budget = 5. Did you mean learn_budget"),
        (block("junior_reviewers = [{name='a', focus='b', fokus='c'}]"), r"unknown slot junior_reviewers\.0\.fokus"),
        (block("learn_budget = 'five'"), "For example: learn_budget = 5"),
        (block("scratchpad_mode = 'Enforce'"), r"Did you mean enforce\?$"),
        (block("mcp_servers = ['gitub']"), r"Did you mean github\? Or: mcp_servers"),
        (block("budget_thresholds = [90, 50, 70]"), "must rise"),
        (block("anti_flag_rules = [{pattern='(', why='no'}]"), "is not a regular expression"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, message):
    with pytest.raises(HarnessError, match=message):
        read(tmp_path, text)


def test_another_encoding_is_named_with_its_line(tmp_path):
    path = tmp_path / "constitution.md"
    path.write_bytes("\ncafé".encode("latin-1"))
    with pytest.raises(HarnessError, match=":2: not UTF-8"):
        slot_block.read(str(path))


def test_without_a_constitution_the_defaults_hold(project):
    assert slots.required(project) == slot_block.defaults()


def test_an_edit_shows_at_the_next_load(bare, project):
    slots.load(project)
    bare.put("constitution.md", block("learn_budget = 5"))
    assert slots.current(project)["learn_budget"] == 5


def test_a_broken_constitution_keeps_the_last_good_values(bare, project):
    bare.put("constitution.md", block("learn_budget = 5"))
    slots.load(project)
    bare.put("constitution.md", block("learn_budget = ["))
    assert slots.current(project)["learn_budget"] == 5


def test_a_broken_constitution_stops_work_that_requires_it(bare, project):
    bare.put("constitution.md", block("learn_budget = ["))
    with pytest.raises(HarnessError, match="does not parse"):
        slots.required(project)


def test_a_cache_of_the_right_size_but_unreadable_is_passed_over(bare, project):
    slots.load(project)
    (cache,) = bare.project.glob(".harness/state/cache/slots-*")
    cache.write_text(cache.read_text().replace("{", "?"))
    assert slots.current(project) == slot_block.defaults()
