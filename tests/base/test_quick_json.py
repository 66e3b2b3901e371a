import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.base import quick_json

SCALARS = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
VALUES = st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=10)


@given(VALUES)
def test_it_writes_what_json_does(value):
    assert quick_json.dumps(value) == json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@given(VALUES)
def test_it_reads_what_json_does(value):
    assert quick_json.loads(f" {json.dumps(value, indent=1)}\r\n") == value


@pytest.mark.parametrize("text", ["", "{", '{"a": 1} x', '{"a": "\\q"}', '{"a": [1,]}'])
def test_bad_text_is_a_value_error_also_before_json_was_imported(text):
    program = "import sys\nfrom harness.base import quick_json\nquick_json.loads(sys.argv[1])"
    done = subprocess.run([sys.executable, "-c", program, text], capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith("json.decoder.JSONDecodeError")
