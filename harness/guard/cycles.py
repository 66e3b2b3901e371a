"""Import cycles and imports against the order of layers."""

import graphlib
import os

from harness.base import globs
from harness.base.errors import HarnessError
from harness.guard import import_graph
from harness.project.paths import Project

_MOST_CYCLES = 20


def violations(project: Project, flow: list[str], *, staged: bool = True) -> list[str]:
    layers = [os.path.normpath(folder) for folder in flow]
    if missing := [layer for layer in layers if not os.path.isdir(f"{project.root}/{layer}")]:
        raise HarnessError(f"dependency_flow names {missing[0]}, which is not a folder of the project.")
    graph = import_graph.read(project, layers, staged=staged)

    def depth(path: str) -> int | None:
        holding = [layer for layer in layers if globs.matches(layer, path)]
        return layers.index(max(holding, key=len)) if holding else None

    upward = [
        f"{path} imports {imported}, but {layers[own]} is below {layers[other]} in dependency_flow"
        for path, imports in graph.items()
        for imported in imports
        if (own := depth(path)) is not None and (other := depth(imported)) is not None and other < own
    ]
    ours = [cycle for cycle in _cycles(graph) if any(depth(path) is not None for path in cycle)]
    return upward + [f"import cycle: {' -> '.join(cycle)}" for cycle in ours]


def _cycles(graph: dict[str, list[str]]) -> list[list[str]]:
    found: list[list[str]] = []
    while len(found) < _MOST_CYCLES:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            break
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            found.append(cycle)
            graph[cycle[0]].remove(cycle[1])
    return found
