"""The Python interface is `harness.api`.

This file only finds our modules. It sends the import paths and names of earlier releases to `harness.compat`, which is
loaded when a program asks for one, and so never by a hook.
"""

from __future__ import annotations

import sys

from harness.base import quick_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_ONCE_MODULES = ("harness.project", "harness.shell")


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not name.startswith("harness.") or name.startswith("harness.compat"):
            return None
        spec = quick_import.spec_of(name, path[0], _Loader) if path else None
        if spec is None:
            return _compat().spec_of_moved(name)  # type: ignore[no-any-return]
        if spec.submodule_search_locations and name not in _ONCE_MODULES:
            spec.loader = quick_import.Loader(name, str(spec.origin))
        return spec


class _Loader(quick_import.Loader):
    """Gives a module the names that have left it."""

    def exec_module(self, module: ModuleType) -> None:
        def former(name: str) -> object:
            # `from package import module` asks for the attribute before it imports the module.
            folders = vars(module).get("__path__")
            if name.startswith("_") or (folders and quick_import.source_of(name, folders[0])):
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            return _compat().former_name(self.name, name)

        vars(module)["__getattr__"] = former
        super().exec_module(module)


def _compat() -> ModuleType:
    __import__("harness.compat")
    return sys.modules["harness.compat"]


sys.meta_path.insert(0, _Finder())
