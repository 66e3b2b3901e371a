import tomllib

from hypothesis import given
from hypothesis import strategies as st

from harness.project.rendering import toml_value

words = st.text(st.characters(exclude_categories=["Cs"]))
values = st.recursive(
    words | st.booleans(), lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=6
)


@given(values)
def test_any_value_reads_back_from_its_toml(value):
    assert tomllib.loads(f"value = {toml_value(value)}") == {"value": value}
