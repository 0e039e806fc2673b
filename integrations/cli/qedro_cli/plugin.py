"""Registers the built-in commands."""

from typing import TYPE_CHECKING

from qedro_core import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl(trylast=True)
def qedro_commands() -> "list[click.Command]":
    import click

    from qedro_cli import commands, keeping_commands, review_commands

    return [
        found
        for module in (commands, review_commands, keeping_commands)
        for found in vars(module).values()
        if isinstance(found, click.Command)
    ]
