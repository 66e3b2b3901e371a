"""`Slots` and the schema are each written by hand, so both are brought to one outline and compared."""

import types
import typing

import pytest

from harness.project import Slots, slot_block

SCHEMA_NAMES = {str: "string", int: "integer", bool: "boolean"}
OF_PRESETS_ALONE = {"no_prompt"}
PROPERTIES = slot_block.schema()["properties"]


def outline_of_type(hint):
    origin = typing.get_origin(hint)
    arguments = typing.get_args(hint)
    if origin is typing.Literal:
        return set(arguments)
    if origin in (typing.Union, types.UnionType):
        return [outline_of_type(argument) for argument in arguments]
    if origin is list:
        return {"list of": outline_of_type(arguments[0])}
    if origin is dict:
        return {"table of": outline_of_type(arguments[1])}
    if typing.is_typeddict(hint):
        fields = typing.get_type_hints(hint)
        outlines = {name: outline_of_type(field) for name, field in fields.items() if name not in OF_PRESETS_ALONE}
        return {"fields": outlines, "required": set(hint.__required_keys__)}
    return SCHEMA_NAMES[hint]


def outline_of_rule(rule):
    if "enum" in rule:
        return set(rule["enum"])
    if "type" not in rule:  # a preset's name, or a table
        return [outline_of_rule(rule["if"]), outline_of_rule(rule["else"])]
    if isinstance(rule["type"], list):
        return [outline_of_rule(rule | {"type": name}) for name in rule["type"]]
    if rule["type"] == "array":
        return {"list of": outline_of_rule(rule["items"])}
    if "properties" in rule:
        outlines = {name: outline_of_rule(field) for name, field in rule["properties"].items()}
        return {"fields": outlines, "required": set(rule["required"])}
    if rule["type"] == "object":
        return {"table of": outline_of_rule(rule["additionalProperties"])}
    return rule["type"]


def test_the_shape_and_the_schema_name_the_same_slots():
    assert set(Slots.__required_keys__) == set(PROPERTIES)


@pytest.mark.parametrize("name", sorted(set(PROPERTIES) - {"hosts", "auditor_model"}))
def test_a_slot_has_the_type_of_its_schema(name):
    assert outline_of_type(Slots.__annotations__[name]) == outline_of_rule(PROPERTIES[name])


@pytest.mark.parametrize(("name", "hint"), [("hosts", list[str]), ("auditor_model", str)])
def test_the_shape_leaves_the_names_of_hosts_to_the_schema(name, hint):
    assert Slots.__annotations__[name] == hint
