"""Registers `qedro desk`. It loads on every `qedro` command, so the rest is imported when needed."""

import gc
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from qedro_core import QedroError, UsageError, hookimpl

if TYPE_CHECKING:
    import click

    from qedro_core import AnyPath

_NEEDED = ("flask", "waitress", "ruamel")


@hookimpl
def qedro_commands() -> "list[click.Command]":
    import click

    @click.command()
    @click.argument("folder", default=".", type=click.Path(file_okay=False))
    @click.option("--port", default=0, type=click.IntRange(0, 65535), help="By default, a free one is taken.")
    @click.option("--no-browser", is_flag=True, help="Only print the address.")
    def desk(folder: str, port: int, no_browser: bool) -> None:
        """Work on the record in a browser, without a terminal.

        FOLDER may be an address in an object store, such as s3://privacy/record.
        """
        if not all(map(find_spec, _NEEDED)):
            raise QedroError(
                "the desk needs the extra 'desk'. In a clone of the Qedro repository, run: "
                'pip install ".[desk]"'
            )
        from qedro_desk.server import serve

        gc.set_threshold(1_000_000)  # Unlike other commands, it leaves a record behind at each decision.
        serve(_existing(folder), port, opens_browser=not no_browser)

    return [desk]


def _existing(given: str) -> "AnyPath":
    """A misspelt folder must not look like a record that has vanished."""
    from qedro_core import path_of

    folder = path_of(given)
    try:
        if folder.exists():
            return folder
    except OSError as error:
        raise QedroError(f"cannot read {folder}: {error.strerror}") from None
    fix = "make it" if isinstance(folder, Path) else f"run `qedro init --out {folder}/qedro.yaml`"
    raise UsageError(f"the folder {folder} does not exist: check its spelling, or {fix}")
