"""Makes mypy check every host's modules against their Protocols, which it cannot do for an import by name.

A new host is a package with these modules, an entry here and one in `hosts.NAMES`. No hook loads this file.
"""

from typing import NamedTuple

import harness.hosts.claude.config
import harness.hosts.claude.counts
import harness.hosts.claude.payloads
import harness.hosts.claude.program
import harness.hosts.claude.transcript
import harness.hosts.claude.user_level
import harness.hosts.claude.window
import harness.hosts.codex.config
import harness.hosts.codex.counts
import harness.hosts.codex.payloads
import harness.hosts.codex.program
import harness.hosts.codex.transcript
import harness.hosts.codex.user_level
import harness.hosts.codex.window
import harness.hosts.copilot.config
import harness.hosts.copilot.counts
import harness.hosts.copilot.payloads
import harness.hosts.copilot.program
import harness.hosts.copilot.transcript
import harness.hosts.copilot.user_level
import harness.hosts.copilot.window
from harness.hosts import protocol


class Host(NamedTuple):
    facts: protocol.Facts
    payloads: protocol.Payloads
    transcript: protocol.Parser
    counts: protocol.Counts
    window: protocol.Window
    config: protocol.Config
    user_level: protocol.UserLevel
    program: protocol.Program


HOSTS = {
    "claude": Host(
        facts=harness.hosts.claude,
        payloads=harness.hosts.claude.payloads,
        transcript=harness.hosts.claude.transcript,
        counts=harness.hosts.claude.counts,
        window=harness.hosts.claude.window,
        config=harness.hosts.claude.config,
        user_level=harness.hosts.claude.user_level,
        program=harness.hosts.claude.program,
    ),
    "codex": Host(
        facts=harness.hosts.codex,
        payloads=harness.hosts.codex.payloads,
        transcript=harness.hosts.codex.transcript,
        counts=harness.hosts.codex.counts,
        window=harness.hosts.codex.window,
        config=harness.hosts.codex.config,
        user_level=harness.hosts.codex.user_level,
        program=harness.hosts.codex.program,
    ),
    "copilot": Host(
        facts=harness.hosts.copilot,
        payloads=harness.hosts.copilot.payloads,
        transcript=harness.hosts.copilot.transcript,
        counts=harness.hosts.copilot.counts,
        window=harness.hosts.copilot.window,
        config=harness.hosts.copilot.config,
        user_level=harness.hosts.copilot.user_level,
        program=harness.hosts.copilot.program,
    ),
}
