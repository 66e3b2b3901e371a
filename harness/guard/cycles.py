"""Import cycles and imports against the order of layers, as read by grimp, madge or dependency-cruiser."""

import graphlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import globs
from harness.errors import HarnessError
from harness.project import Project

Graph = dict[str, list[str]]  # each file, and the files that it imports
_SCRIPT_SUFFIXES = ("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts")


def violations(project: Project, flow: list[str]) -> list[str]:
    root = Path(project.root)
    layers = [os.path.normpath(folder) for folder in flow]
    if missing := [layer for layer in layers if not (root / layer).is_dir()]:
        raise HarnessError(f"dependency_flow names {missing[0]}, which is not a folder of the project.")
    graph = _python_graph(root, _holding(root, layers, ("py",))) | _script_graph(
        root, _holding(root, layers, _SCRIPT_SUFFIXES)
    )

    def depth(path: str) -> int | None:
        holding = [layer for layer in layers if globs.matches(layer, path)]
        return layers.index(max(holding, key=len)) if holding else None

    graph = {path: [each for each in imports if each != path] for path, imports in graph.items()}
    found = [
        f"{path} imports {imported}, but {layers[own]} is below {layers[other]} in dependency_flow"
        for path, imports in sorted(graph.items())
        for imported in imports
        if (own := depth(path)) is not None and (other := depth(imported)) is not None and other < own
    ]
    return found + [
        f"import cycle: {' -> '.join(cycle)}"
        for cycle in _cycles(graph)
        if any(depth(path) is not None for path in cycle)
    ]


def _cycles(graph: Graph) -> list[list[str]]:
    found: list[list[str]] = []
    while len(found) < 20:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            break
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            found.append(cycle)
            graph[cycle[0]].remove(cycle[1])
    return found


def _holding(root: Path, layers: list[str], suffixes: tuple[str, ...]) -> list[str]:
    def has_source(layer: str) -> bool:
        paths = (path for suffix in suffixes for path in (root / layer).rglob(f"*.{suffix}"))
        return any(not {"node_modules", "static"} & set(path.parts) for path in paths)

    return list(filter(has_source, layers))


def _python_graph(root: Path, layers: list[str]) -> Graph:
    if not layers:
        return {}
    packages = sorted({str(_top_package(root, root / layer)) for layer in layers})
    # In a process of its own, since a package is found by its name, and ours could have taken that.
    helper = str(Path(__file__).with_name("python_imports.py"))
    found = json.loads(_output([sys.executable, "-I", helper, json.dumps(sys.path), *packages], root))
    return {os.path.relpath(path, root): [os.path.relpath(each, root) for each in found[path]] for path in found}


def _top_package(root: Path, folder: Path) -> Path:
    while folder.parent != root and root in folder.parents and (folder.parent / "__init__.py").exists():
        folder = folder.parent
    return folder


def _script_graph(root: Path, layers: list[str]) -> Graph:
    if not layers:
        return {}
    folders = [root, *(parent for layer in layers for parent in (root / layer).parents if root in parent.parents)]
    path = ":".join([*(f"{folder}/node_modules/.bin" for folder in folders), os.environ.get("PATH", "")])
    typed = (root / "tsconfig.json").exists()
    if cruiser := shutil.which("depcruise", path=path):
        options = ["--no-config", "--output-type", "json", "--exclude", "node_modules"]
        report = json.loads(_output([cruiser, *options, *["--ts-config", "tsconfig.json"] * typed, *layers], root))
        return {module["source"]: [each["resolved"] for each in module["dependencies"]] for module in report["modules"]}
    if madge := shutil.which("madge", path=path):
        options = ["--json", "--basedir", ".", "--extensions", ",".join(_SCRIPT_SUFFIXES)]
        return dict(json.loads(_output([madge, *options, *["--ts-config", "tsconfig.json"] * typed, *layers], root)))
    raise HarnessError("JavaScript imports are read by madge or dependency-cruiser. Add one: npm i -D madge")


def _output(command: list[str], root: Path) -> str:
    done = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8", errors="replace", timeout=300)
    if done.returncode:
        raise HarnessError(f"The imports could not be read: {done.stderr.strip().rpartition(chr(10))[2]}")
    return done.stdout
