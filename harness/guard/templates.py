"""Python files that are templates, and so no code to check."""

import ast
import re
from pathlib import Path

from harness.project import git

_PLACEHOLDER = r"\{\{|\{%|\{#|<%|\$\{|\$[A-Za-z_]"


def below(folder: Path) -> list[str]:
    """Return the `.py` files that do not parse because of a placeholder, or that do not parse among templates."""
    suspects = git.paths(str(folder), "grep", "--untracked", "-lE", _PLACEHOLDER, "--", "*.py")
    suspects += git.paths(str(folder), "ls-files", "--", ":(icase)*template*/*.py")
    return [path for path in sorted(set(suspects)) if _is_template(folder, path)]


def _is_template(folder: Path, path: str) -> bool:
    try:
        ast.parse((folder / path).read_bytes())
    except SyntaxError as error:
        return "template" in str(Path(path).parent).lower() or bool(re.search(_PLACEHOLDER, error.text or ""))
    except (OSError, ValueError):
        pass
    return False
