"""The `qedro` command itself: it finds the other commands, and lists them by task."""

from functools import cached_property

import click

import qedro_core

_COMMANDS_BY_TASK = {
    "Get started": ("desk", "demo", "init", "events", "register"),
    "Build the record": ("ropa", "survey", "diff"),
    "Finish it with the owners": ("suggest", "ask", "inbox", "decide", "approve", "notify"),
    "Answer questions": ("lookup", "erasure", "provenance", "quality"),
    "Keep the evidence": ("archive", "seal", "verify"),
}
_OTHERS = "Work with other tools"
NO_SYMBOL = "qedro.no_symbol"


def _remember_no_symbol(context: click.Context, _: click.Parameter, given: bool) -> None:
    # `meta` is shared along the whole command line, so the flag works before or after the command.
    context.meta[NO_SYMBOL] = given or context.meta.get(NO_SYMBOL, False)


no_symbol = click.option(
    "--no-symbol",
    is_flag=True,
    expose_value=False,
    callback=_remember_no_symbol,
    help="Print [complete] in place of the mark. Also QEDRO_NO_SYMBOL=1.",
)


class Commands(click.Group):
    @cached_property
    def _installed(self) -> dict[str, click.Command]:
        """Looked for only when needed, since that loads every plugin."""
        found: dict[str, click.Command] = {}
        for command in qedro_core.installed_commands():
            # The built-in commands come first, and keep their names.
            found.setdefault(command.name, command)
        return found

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(self._installed)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self._installed.get(cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        # Click looks here for a name to suggest after a typing error.
        self.commands.update(self._installed)
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        shown = {name: command for name, command in sorted(self._installed.items()) if not command.hidden}
        width = max(map(len, shown), default=0)
        grouped = {name for names in _COMMANDS_BY_TASK.values() for name in names}
        others = [name for name in shown if name not in grouped]
        for task, names in (*_COMMANDS_BY_TASK.items(), (_OTHERS, others)):
            rows = [(name.ljust(width), _summary(shown[name])) for name in names if name in shown]
            if rows:
                with formatter.section(task):
                    formatter.write_dl(rows)


def _summary(command: click.Command) -> str:
    """The whole first paragraph. Click would stop at the first full stop, as in "Art."."""
    return command.short_help or " ".join((command.help or "").strip().partition("\n\n")[0].split())
