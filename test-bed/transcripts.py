"""Made-up sessions in each host's format, for the benchmark and the tests."""

from pathlib import Path

from harness.test_bed.builder import Builder
from harness.test_bed.claude_builder import ClaudeBuilder
from harness.test_bed.codex_builder import CodexBuilder
from harness.test_bed.copilot_builder import CopilotBuilder

BUILDERS: dict[str, type[Builder]] = {each.host: each for each in (ClaudeBuilder, CodexBuilder, CopilotBuilder)}


def begin(
    host: str, path: Path, session: str, cwd: Path, *, headless: bool = False, branch: str = "main", time: str = ""
) -> Builder:
    """Start a transcript at `path`, in place of any that is there, and return its builder."""
    return BUILDERS[host](path, session, cwd, headless=headless, branch=branch, time=time)
