import importlib
from types import SimpleNamespace

import pytest

from tests.promises import listings, names

PROMISED = listings.read("names")


@pytest.mark.parametrize("module_name", PROMISED)
def test_a_released_module_offers_every_name_with_its_parameters(module_name):
    module = importlib.import_module(module_name)
    breaches = [f"{line} {why}" for line in PROMISED[module_name] if (why := names.breach(module, line))]
    assert breaches == []


@pytest.mark.parametrize(
    "today",
    [
        pytest.param(lambda text, size=1, *, strict=False: None, id="renamed"),
        pytest.param(lambda limit, text=1, *, strict=False: None, id="reordered"),
        pytest.param(lambda text, limit, *, strict=False: None, id="default dropped"),
        pytest.param(lambda text, *, limit=1, strict=False: None, id="made keyword-only"),
        pytest.param(lambda text, /, limit=1, *, strict=False: None, id="made positional-only"),
        pytest.param(lambda text, limit=1: None, id="keyword dropped"),
        pytest.param(lambda text, limit=1, *, strict=False, more: None, id="new and required"),
        pytest.param("text", id="no function"),
    ],
)
def test_a_changed_signature_is_a_breach(today):
    assert names.breach(SimpleNamespace(cut=today), "cut(text, limit=..., *, strict=...)")


def test_a_new_parameter_with_a_default_is_no_breach():
    module = SimpleNamespace(cut=lambda text, limit=1, more=2: None)
    assert names.breach(module, "cut(text, limit=...)") is None


@pytest.mark.parametrize("line", ["gone()", "GONE: number", "Gone.method(self)", "Kept.gone: attribute", "DAY: text"])
def test_a_missing_or_retyped_name_is_a_breach(line):
    assert names.breach(SimpleNamespace(Kept=object, DAY=1), line)
