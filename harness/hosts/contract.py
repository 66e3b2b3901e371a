"""Makes mypy check every host's modules against their Protocols, which it cannot do for an import by name.

A new host is a package with these modules, an entry here and one in `hosts.NAMES`. No hook loads this file.
"""

from typing import NamedTuple

import harness.hosts.claude.config
import harness.hosts.claude.context
import harness.hosts.claude.payloads
import harness.hosts.claude.program
import harness.hosts.claude.transcript
import harness.hosts.codex.config
import harness.hosts.codex.context
import harness.hosts.codex.payloads
import harness.hosts.codex.program
import harness.hosts.codex.transcript
import harness.hosts.copilot.config
import harness.hosts.copilot.context
import harness.hosts.copilot.payloads
import harness.hosts.copilot.program
import harness.hosts.copilot.transcript  # noqa: F401
from harness.hosts import claude, codex, copilot, protocol


class Host(NamedTuple):
    facts: protocol.Facts
    payloads: protocol.Payloads
    transcript: protocol.Parser
    context: protocol.Context
    config: protocol.Config
    program: protocol.Program


HOSTS = [
    Host(claude, claude.payloads, claude.transcript, claude.context, claude.config, claude.program),
    Host(codex, codex.payloads, codex.transcript, codex.context, codex.config, codex.program),
    Host(copilot, copilot.payloads, copilot.transcript, copilot.context, copilot.config, copilot.program),
]
