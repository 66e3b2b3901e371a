"""Import cycles and imports against the order of layers."""

import graphlib
import os
from collections.abc import Callable

from harness.base import globs
from harness.base.errors import HarnessError
from harness.guard import import_graph
from harness.project import git
from harness.project.paths import Project

_MOST_CYCLES = 20


def violations(
    project: Project, flow: list[str], *, staged: bool = True, tell: Callable[[str], None] | None = None
) -> list[str]:
    """Return a line for each import of a higher layer, and for each cycle that touches a layer.

    `tell` is given what could not be read, which is no violation.
    """
    layers = [os.path.normpath(folder) for folder in flow]
    for layer in layers:
        if not os.path.isdir(f"{project.root}/{layer}") and not git.paths(project.root, "ls-files", "--", f"{layer}/"):
            raise HarnessError(f"dependency_flow names {layer}, which is not a folder of the project.")
    graph = import_graph.read(project, layers, staged=staged, tell=tell)
    found = _upward_imports(graph, layers)
    for cycle in _cycles(graph):
        if any(_layer_of(path, layers) for path in cycle):
            found.append(f"import cycle: {' -> '.join(cycle)}")
    return found


def _layer_of(path: str, layers: list[str]) -> str:
    """Return the innermost layer that holds the path, or an empty string."""
    holding = [layer for layer in layers if globs.matches(layer, path)]
    return max(holding, key=len, default="")


def _upward_imports(graph: import_graph.Graph, layers: list[str]) -> list[str]:
    found = []
    for path, imports in graph.items():
        own = _layer_of(path, layers)
        for imported in imports:
            other = _layer_of(imported, layers)
            if own and other and layers.index(other) < layers.index(own):
                found.append(f"{path} imports {imported}, but {own} is below {other} in dependency_flow")
    return found


def _cycles(graph: import_graph.Graph) -> list[list[str]]:
    remaining = {path: list(imports) for path, imports in graph.items()}
    found: list[list[str]] = []
    while len(found) < _MOST_CYCLES:
        try:
            graphlib.TopologicalSorter(remaining).prepare()
            break
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            found.append(cycle)
            remaining[cycle[0]].remove(cycle[1])  # so that the next try finds another
    return found
