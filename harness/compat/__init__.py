"""The import paths and names of earlier releases. Nothing in harness uses them.

Each module here stands for one package, and `root` for the modules that stood loose in `harness/`. It has two tables:

- `MOVED` maps an old module to the one that holds its names now.
- `NAMES` maps an old module to those of its names that were renamed, changed their parameters, or went elsewhere.
"""

import importlib
import importlib.abc
import importlib.util
from importlib.machinery import ModuleSpec
from types import ModuleType

_PACKAGES = ("cli", "guard", "hooks", "hosts", "insight", "install", "learn", "memory", "session", "test_bed", "web")


def spec_of_moved(module: str) -> ModuleSpec | None:
    tables = _tables_of(module)
    if module not in tables.MOVED:
        return None
    return importlib.util.spec_from_loader(module, _MovedLoader())


def former_name(module: str, name: str) -> object:
    names = _names_of(module)
    if name not in names:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return names[name]


class _MovedLoader(importlib.abc.Loader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(_names_of(module.__name__))


def _names_of(module: str) -> dict[str, object]:
    tables = _tables_of(module)
    names: dict[str, object] = {}
    if module in tables.MOVED:
        successor = importlib.import_module(tables.MOVED[module])
        names = {name: value for name, value in vars(successor).items() if not name.startswith("_")}
    names.update(tables.NAMES.get(module, {}))
    return names


def _tables_of(module: str) -> ModuleType:
    package = module.split(".")[1]
    return importlib.import_module(f"harness.compat.{package if package in _PACKAGES else 'root'}")
