"""Commands that show the settings, switch the hooks off and on, and set up a shell."""

import click
from click.shell_completion import get_completion_class

from harness.base import files
from harness.cli import common
from harness.cli.common import echo, example, json_option
from harness.project import slot_block
from harness.project import slots as slot_values
from harness.project.rendering import toml_value


@click.command(epilog=example("slots"))
@json_option
def slots() -> None:
    """List the slots, which are the settings, with their values."""
    values = dict(slot_values.required(common.nearest_store()))
    common.echo_json(values)
    for name, slot in slot_block.schema()["properties"].items():
        echo(f"{name} = {toml_value(values[name])}")
        echo(click.wrap_text(slot["description"], width=100, initial_indent="    ", subsequent_indent="    "))


@click.command(epilog=example("pause"))
def pause() -> None:
    """Switch every hook off, for you and in this project."""
    files.create(common.project().outside("paused"))
    echo("Paused: no hook does anything here, the commit gate included, until `harness resume`.")


@click.command(epilog=example("resume"))
def resume() -> None:
    """Switch the hooks on again."""
    files.remove(common.project().outside("paused"))
    echo("The hooks are on.")


@click.command(epilog=example("completion bash >> ~/.bashrc"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that completes commands in your shell."""
    completer_class = get_completion_class(shell)
    assert completer_class, "click knows each of these shells"
    completer = completer_class(context.find_root().command, {}, "harness", "_HARNESS_COMPLETE")
    click.echo(completer.source())
