"""The `harness` command: its table of subcommands, and the boundary where errors become messages."""

import errno
import importlib
import io
import os
import sys
from itertools import chain

import click

from harness.base import HarnessError, printable, release
from harness.cli.common import Examples

# By subject. A command's module is imported only when it runs, so `recall` does not pay for the web server.
SUBJECTS: dict[str, dict[str, tuple[str, ...]]] = {
    "Set up": {
        "install": ("init", "uninstall"),
        "doctor": ("doctor", "test-bed"),
        "setup": ("slots", "pause", "resume", "completion"),
    },
    "Memory": {"memory": ("remember", "recall", "forget", "handoff", "archive", "notes"), "serve": ("mcp",)},
    "Sessions": {
        "status": ("status", "scratchpad", "budget", "statusline"),
        "searching": ("search", "why"),
        "sessions": ("sessions", "show", "continue", "audit"),
    },
    "Guard rails": {"rules": ("rule",), "guard": ("gate", "review")},
    "Measuring": {
        "importing": ("import",),
        "measuring": ("grade", "log", "pass-rate"),
        "serve": ("serve",),
        "skills": ("skills",),
    },
    "Learning": {"learning": ("learn",)},
}
_EVERYDAY = ("init", "doctor", "status", "remember", "recall", "search", "why", "sessions", "show", "rule")
_FOR_PROGRAMS = ("mcp", "statusline", "gate", "log")  # a host, git or a skill calls these
_MODULES = {name: module for subject in SUBJECTS.values() for module, names in subject.items() for name in names}


class _Harness(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load_command(cmd_name) if cmd_name in _MODULES else None

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Everyday commands"):
            for name in _EVERYDAY:
                command = _load_command(name)
                formatter.write(f"  {name:<12}{command.get_short_help_str(100)}\n")
                assert isinstance(command.epilog, Examples), "every command has an example"
                formatter.write(f"  {'':<12}  $ {command.epilog.commands[0]}\n")
        with formatter.section("More commands, each with its own --help"):
            for subject, modules in SUBJECTS.items():
                names = chain.from_iterable(modules.values())
                if rest := [name for name in names if name not in _EVERYDAY + _FOR_PROGRAMS]:
                    formatter.write(f"  {subject:<13}{', '.join(rest)}\n")
        click.Command.format_options(self, ctx, formatter)


def _load_command(name: str) -> click.Command:
    module = importlib.import_module(f"harness.cli.{_MODULES[name]}")
    return next(each for each in vars(module).values() if isinstance(each, click.Command) and each.name == name)


@click.group(cls=_Harness, context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 100})
@click.version_option(release.VERSION, message="harness %(version)s")
def cli() -> None:
    """Memory, a truthful context budget and guard rails for Claude Code, Codex and Copilot CLI."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    sys.exit(run(sys.argv[1:]))


def run(arguments: list[str]) -> int:
    """Run a command and return its exit code. An error is printed as its cause and the way out."""
    try:
        code = cli.main(arguments, "harness", standalone_mode=False)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "harness"
        return _fail(f"{error.format_message()}\nSee `{command} --help`.", 2)
    except click.Abort:
        return _fail("Stopped.", 1)
    except HarnessError as error:
        return _fail(str(error), error.exit_code)
    except OSError as error:
        return _fail(_explained(error), 1)
    except Exception as error:
        if os.environ.get("HARNESS_DEBUG"):
            raise
        return _fail(f"{type(error).__name__}: {error}\nTry `harness doctor`. HARNESS_DEBUG=1 shows the traceback.", 1)
    return code if isinstance(code, int) else 0


def _explained(error: OSError) -> str:
    cause = error.strerror or str(error)
    if error.filename:
        cause += f": {error.filename}"
    if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
        way_out = "In a sandbox, ask to run this command outside it; elsewhere, check the folder's permissions."
        return f"Not saved. {cause}\n{way_out}"
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"Not saved. {cause}\nFree some space and try again."
    return cause


def _fail(message: str, code: int) -> int:
    click.echo(f"harness: {printable(message)}", err=True)
    return code
