import json
import tomllib

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from harness.install import text_edit
from harness.install.merge import merge

OURS = {"hooks": [{"type": "command", "command": '"$HOME/.local/share/harness/bin/harness-hook" claude stop'}]}
WANTED = {"permissions": {"allow": ["a", "b"]}, "env": {"X": "1"}, "hooks": {"Stop": [OURS]}}
scalars = st.booleans() | st.integers(2, 99) | st.text(max_size=6)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3)
)
groups = st.lists(
    st.fixed_dictionaries({"hooks": st.lists(st.fixed_dictionaries({"command": st.text()}), min_size=1, max_size=2)}),
    max_size=2,
)
configs = st.fixed_dictionaries(
    {},
    optional={
        "other": values,
        "permissions": st.fixed_dictionaries({}, optional={"allow": st.lists(st.sampled_from("axy"), unique=True)}),
        "env": st.dictionaries(st.sampled_from("XY"), st.sampled_from("12")),
        "hooks": st.dictionaries(st.sampled_from(["Stop", "Other"]), groups),
    },
)


def there_and_back(name, text, parse, wanted=WANTED):
    merged, record, _ = merge(name, text, wanted, {})
    assert merge(name, merged, wanted, json.loads(json.dumps(record)))[:2] == (merged, record)
    return parse(merged.removeprefix("\ufeff")), merge(name, merged, {}, record)[0]


@given(configs, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["", "\n"]), st.booleans(), st.booleans())
def test_json_merges_and_comes_back_byte_for_byte(config, indent, end, escaped, windows):
    text = json.dumps(config, indent=indent, ensure_ascii=escaped) + end
    if windows:
        text = "\ufeff" + text.replace("\n", "\r\n")
    merged, restored = there_and_back("settings.json", text, json.loads)
    assert merged["hooks"]["Stop"] == [*config.get("hooks", {}).get("Stop", []), OURS]
    assert {"a", "b"} <= set(merged["permissions"]["allow"])
    assert merged["env"]["X"] == config.get("env", {}).get("X", "1")
    assert restored == text


@given(configs)
def test_toml_merges_and_comes_back(config):
    text, wanted = "# mine\n" + tomli_w.dumps(config), {key: WANTED[key] for key in ("permissions", "env")}
    merged, restored = there_and_back("config.toml", text, tomllib.loads, wanted)
    assert {"a", "b"} <= set(merged["permissions"]["allow"])
    assert tomllib.loads(restored) == config
    assert restored.startswith("# mine\n")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[features]",
        "features.hooks = true\nmodel = 'x'\n",
        "features = { hooks = true }\n",
        "[features]\nhooks = true\n\n# about agents\n[agents]\nn = 1\n\n\n",
        "[sandbox_workspace_write]\nwritable_roots = [\n  '/a', # mine\n]\n",
    ],
)
def test_toml_layouts(text):
    wanted = {"features": {"omit": False}, "sandbox_workspace_write": {"writable_roots": ["../.harness"]}}
    merged, restored = there_and_back("config.toml", text, tomllib.loads, wanted)
    assert merged["features"]["omit"] is False
    assert "../.harness" in merged["sandbox_workspace_write"]["writable_roots"]
    assert restored == text


def test_a_new_key_does_not_part_a_comment_from_its_table():
    text = "[features]\nhooks = true\n\n# about agents\n[agents]\n"
    merged, _, _ = merge("config.toml", text, {"features": {"omit": False}}, {})
    assert "# about agents\n[agents]" in merged


@given(values, values, st.sampled_from([None, 1, 4]))
def test_a_json_rewrite_always_gives_the_new_value(old, new, indent):
    assert json.loads(text_edit.rewrite_json(json.dumps({"k": old}, indent=indent), {"k": new})) == {"k": new}
