"""The public names of a build, one a line, and whether today's code still offers such a line."""

import ast
import importlib
import inspect
import pkgutil
import re
from collections.abc import Collection, Mapping
from functools import partial
from inspect import Parameter
from typing import is_typeddict

import harness

_FAMILIES = {"text": str, "bytes": bytes, "number": int | float, "mapping": Mapping, "collection": Collection}
_BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
_CATCH_ALLS = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def listing():
    """Return each module's lines, such as `ago(seconds)`, `DAY: number` and `Project.branch: attribute`."""
    found = [each.name for each in pkgutil.walk_packages(harness.__path__, "harness.")]
    modules = [importlib.import_module(name) for name in found if name != "harness.__main__"]
    return {module.__name__: list(_lines(module, ast.parse(_source(module)))) for module in modules}


def _source(module):
    with open(module.__file__, encoding="utf-8") as file:
        return file.read()


def _lines(owner, tree, prefix=""):
    for name, node in _definitions(tree):
        if inspect.isclass(owner) and not isinstance(node, ast.FunctionDef):
            if hasattr(owner, name):
                yield f"{prefix}{name}: attribute"
            continue
        value = getattr(owner, name)
        yield prefix + name + _description(value)
        if isinstance(node, ast.ClassDef) and not is_typeddict(value):
            yield from _lines(value, node, f"{name}.")


def _definitions(tree):
    """Yield the public names that a module or class defines itself, each with its statement."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names = [node.name]
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            names = [each.id for each in ast.walk(node) if isinstance(each, ast.Name) and type(each.ctx) is ast.Store]
            names = [name for name in names if name not in _loop_variables(node)]
        else:
            continue
        yield from ((name, node) for name in names if not name.startswith("_") and name != "TYPE_CHECKING")


def _loop_variables(node):
    targets = [each.target for each in ast.walk(node) if isinstance(each, ast.comprehension)]
    return {each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)}


def _description(value):
    if isinstance(value, property) or inspect.ismethoddescriptor(value):
        return ": attribute"
    if inspect.isclass(value) and not inspect.isfunction(vars(value).get("__init__")):
        has_fields = hasattr(value, "_fields")
        return _outline(value) if has_fields else ": object"
    if inspect.isclass(value) and getattr(value, "_is_protocol", False):
        return ": object"
    if inspect.isclass(value) or inspect.isroutine(value):
        return _outline(value)
    return ": " + next((family for family, kind in _FAMILIES.items() if isinstance(value, kind)), "object")


def _outline(function):
    """Return the signature without annotations, and with `...` for each default."""
    parameters = [
        each.replace(annotation=Parameter.empty, default=Parameter.empty if each.default is Parameter.empty else ...)
        for each in _parameters(function).values()
    ]
    return str(inspect.Signature(parameters)).replace("Ellipsis", "...")


def _parameters(function):
    """A class takes what its constructor takes, also where `__new__` passes everything on."""
    if inspect.isclass(function) and inspect.isfunction(function.__init__):
        function = partial(function.__init__, None)
    return inspect.signature(function).parameters


def breach(module, line):
    """Return why `module` does not offer what `line` promises, or None if it does."""
    path, description = re.fullmatch(r"([\w.]+)(.*)", line).groups()
    *classes, name = path.split(".")
    owner = getattr(module, classes[0], None) if classes else module
    if description == ": attribute":
        return None if owner and _has_attribute(owner, name) else "is gone"
    if not hasattr(owner, name):
        return "is gone"
    value = getattr(owner, name)
    if description.startswith(": "):
        family = _FAMILIES.get(description.removeprefix(": "), object)
        return None if isinstance(value, family) else f"is now a {type(value).__name__}"
    if not callable(value):
        return "cannot be called"
    return None if _takes_every_call(value, description) else f"now takes {_outline(value)}"


def _has_attribute(owner, name):
    """A property may become a field, or be set by the constructor."""
    if hasattr(owner, name) or name in inspect.get_annotations(owner):
        return True
    constructor = getattr(owner.__init__, "__code__", None)
    return constructor is not None and name in constructor.co_names


def _takes_every_call(function, outline):
    promised = list(inspect.signature(eval(f"lambda {outline[1:-1]}: None")).parameters.values())
    offered = _parameters(function)
    positions = [each.name for each in offered.values() if each.kind in _BY_POSITION]
    promised_positions = [each.name for each in promised if each.kind in _BY_POSITION]
    if positions[: len(promised_positions)] != promised_positions:
        return False
    if any(each.kind is Parameter.VAR_POSITIONAL for each in promised) and positions != promised_positions:
        return False
    required = {each.name for each in promised if _is_required(each)}
    if any(_is_required(each) and each.name not in required for each in offered.values()):
        return False
    return all(_is_offered(each, offered) for each in promised)


def _is_required(parameter):
    return parameter.default is Parameter.empty and parameter.kind not in _CATCH_ALLS


def _is_offered(parameter, offered):
    if parameter.kind in _CATCH_ALLS:
        return any(each.kind is parameter.kind for each in offered.values())
    return parameter.name in offered and offered[parameter.name].kind in (
        parameter.kind,
        Parameter.POSITIONAL_OR_KEYWORD,
    )
