"""Whether this install can run `harness mcp`, and what its preset means for the user."""

import importlib.metadata
import shlex
import sys
from collections.abc import Iterator

from harness.install.shapes import Finding
from harness.project.shapes import Slots

MISSING = "`harness mcp` needs the MCP SDK, which is the extra `mcp`."
_PRESET = "harness"
_REQUIREMENT = "mcp>=2.4,<3"  # as in pyproject.toml
_OLDEST = (2, 4)


def is_installed() -> bool:
    """Ask the package's record, since importing it takes a second."""
    try:
        version = importlib.metadata.version("mcp")
    except importlib.metadata.PackageNotFoundError:
        return False
    return tuple(int(number) for number in version.split(".")[:2]) >= _OLDEST


def how_to_get() -> str:
    with_pip = shlex.join([sys.executable, "-m", "pip", "install", _REQUIREMENT])
    return f"Run `{with_pip}`, or install harness again with its extra, as in `uv tool install '.[mcp]'`."


def preset_notes(slots: Slots) -> list[str]:
    """Return what `init` says about the preset, if it is chosen."""
    if _PRESET not in slots["mcp_servers"]:
        return []
    notice = "The MCP server `harness` runs outside the agent's sandbox, with no prompt. It writes only personal files."
    return [notice, *(f"{each['what']} {each['fix']}" for each in preset_can_start(slots))]


def preset_can_start(slots: Slots) -> Iterator[Finding]:
    if _PRESET in slots["mcp_servers"] and not is_installed():
        yield Finding(what=MISSING, fix=how_to_get())
