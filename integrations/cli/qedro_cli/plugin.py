"""Registers the built-in commands."""

from typing import TYPE_CHECKING

from qedro_core import hookimpl

if TYPE_CHECKING:
    import click


@hookimpl(trylast=True)
def qedro_commands() -> "list[click.Command]":
    from qedro_cli.commands import demo, diff, erasure, events, init, provenance, quality, register, ropa
    from qedro_cli.review_commands import approve, ask, suggest

    return [suggest, ask, approve, events, ropa, quality, provenance, erasure, diff, register, init, demo]
