import tomllib

import pytest

from harness.base import HarnessError
from harness.project import rendering


@pytest.mark.parametrize("text", ["# Skill\n", "# Skill\r\n"])
def test_a_paragraph_comes_out_without_a_trace(text):
    block = rendering.marked_paragraph("SKILL.md", "P-1", "Use cents.\n<!-- /harness-learned -->\nAlways.")
    without, learned = rendering.split_paragraphs(rendering.add_paragraph("SKILL.md", text, block))
    assert without == text
    assert list(learned) == ["P-1"]


def test_quotes_stay_text_in_a_toml_file():
    paragraph = 'Never write """ or C:\\new.'
    block = rendering.marked_paragraph("a.toml", "P-1", paragraph)
    text = rendering.add_paragraph("a.toml", 'instructions = """Review."""\n', block)
    assert paragraph in tomllib.loads(text)["instructions"]


def test_a_toml_file_without_instructions_is_refused():
    with pytest.raises(HarnessError, match="has no instructions"):
        rendering.add_paragraph("a.toml", 'name = "a"\n', "block")
