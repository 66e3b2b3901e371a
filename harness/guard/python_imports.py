"""Run as a script, with our `sys.path` as JSON and package folders in a copy of the project.

It prints each file with the files that it imports, and the files that do not parse, which it empties.
"""

import json
import os
import sys
from pathlib import Path


def _main(search_path: list[str], folders: list[str]) -> None:
    sys.path += search_path
    import grimp
    from grimp.exceptions import SourceSyntaxError

    parents = {os.path.basename(folder): os.path.dirname(folder) for folder in folders}
    sys.path[:0] = parents.values()
    for name in parents:
        sys.modules.pop(name, None)
    for folder in folders:
        for source in Path(folder).rglob("*.py"):  # grimp stops at bytes that are no UTF-8, which no import holds
            source.write_bytes(source.read_bytes().decode(errors="replace").encode())
    unparsed: list[str] = []
    while True:
        try:
            graph = grimp.build_graph(*parents, exclude_type_checking_imports=True, cache_dir=None)
            break
        except SourceSyntaxError as error:
            if error.filename in unparsed:
                raise
            unparsed.append(error.filename)
            os.truncate(error.filename, 0)

    def file_of(module: str) -> str:
        path = os.path.join(parents[module.partition(".")[0]], *module.split("."))
        return f"{path}/__init__.py" if os.path.isdir(path) else f"{path}.py"

    imports = {}
    for module in sorted(graph.modules):
        imported = graph.find_modules_directly_imported_by(module)
        imports[file_of(module)] = sorted(map(file_of, imported))
    print(json.dumps([imports, unparsed]))


if __name__ == "__main__":
    _main(json.loads(sys.argv[1]), sys.argv[2:])
