import tomllib

import pytest

from harness.base.errors import HarnessError
from harness.project import paragraphs


@pytest.mark.parametrize("text", ["# Skill\n", "# Skill\r\n"])
def test_a_paragraph_comes_out_without_a_trace(text):
    block = paragraphs.marked("SKILL.md", "P-1", "Use cents.\n<!-- /harness-learned -->\nAlways.")
    without, learned = paragraphs.split(paragraphs.add("SKILL.md", text, block))
    assert without == text
    assert list(learned) == ["P-1"]


def test_quotes_stay_text_in_a_toml_file():
    paragraph = 'Never write """ or C:\\new.'
    block = paragraphs.marked("a.toml", "P-1", paragraph)
    text = paragraphs.add("a.toml", 'instructions = """Review."""\n', block)
    assert paragraph in tomllib.loads(text)["instructions"]


def test_a_toml_file_without_instructions_is_refused():
    with pytest.raises(HarnessError, match="has no instructions"):
        paragraphs.add("a.toml", 'name = "a"\n', "block")
