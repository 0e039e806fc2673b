"""The calls with which a user starts: a first config, and how a register is read."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Unpack

from msgspec.structs import replace

from qedro_core.api.inputs import Inputs, Need, context_of
from qedro_core.api.options import Options, paths_of
from qedro_core.api.project import Project
from qedro_core.api.reading import Evidence, Sources, locations_of
from qedro_core.documents.config import CONFIG_NAMES
from qedro_core.documents.registers.register import load_register
from qedro_core.documents.settings import Settings
from qedro_core.errors import UsageError
from qedro_core.evidence.scan import Reading
from qedro_core.model.paths import AnyPath, StrPath, identity_of
from qedro_core.model.times import When
from qedro_core.resources.shipped import shipped
from qedro_core.stored.writing import is_name_taken, path_to_write, write_files

if TYPE_CHECKING:
    from qedro_core.reports.register_reading import RegisterReading
    from qedro_core.reports.register_update import RegisterUpdate


def init(
    sources: Sources | None = None,
    *,
    out: StrPath = "qedro.yaml",
    register: StrPath | Iterable[StrPath] = (),
    since: When | None = None,
    until: When | None = None,
    days: int | None = None,
    reading: Reading | None = None,
) -> AnyPath:
    """Write a first config from the events, a register or both, and make the folder of reviews beside it.

    It never overwrites a config.
    """
    from qedro_core.reports.starter import REVIEWS_FOLDER, StartedFrom, starter_config

    path = path_to_write(out)
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise UsageError(f"init writes YAML, so {path} must end in .yaml or .yml")
    # A second config beside the first would leave it unclear which one counts.
    for rival in (path, *(path.with_name(name) for name in CONFIG_NAMES if path.name in CONFIG_NAMES)):
        if is_name_taken(rival):
            raise UsageError(f"{rival} exists, and is never overwritten: name another file with --out")
    settings = Settings(registers=tuple(map(load_register, paths_of(register))))
    inputs = Inputs(sources, {"since": since, "until": until, "days": days, "reading": reading})
    record = inputs.record(settings, inputs.settled(settings, inputs.window, Need()).history, None)
    named = [] if inputs.given is None or isinstance(inputs.given, Evidence) else locations_of(inputs.given)
    text = starter_config(
        record,
        (shipped("schemas") / "config.schema.json").as_uri(),
        StartedFrom(path.parent, named, settings.registers),
    )
    files: dict[AnyPath, bytes] = {path: text.encode(errors="backslashreplace")}
    if not is_name_taken(reviews := path.with_name(REVIEWS_FOLDER)):
        files[reviews / ".gitkeep"] = (
            b"Git and object stores drop an empty folder, and Qedro stops if this one is missing.\n"
        )
    write_files(files)
    return path


def update_register(
    path: StrPath, *, out: StrPath | None = None, sources: Sources | None = None, **options: Unpack[Options]
) -> "RegisterUpdate":
    """Write a copy of a register, with what was decided in its cells. Without `out`, only list the cells."""
    settings = Inputs(None, options).settings(["register"])
    listed = (register.path for register in settings.registers)
    if identity_of(path) not in map(identity_of, listed):
        options["register"] = path
    return Project(sources, columns=False, **options).update_register(path, out=out)


def register(path: StrPath, *, config: StrPath | None = None, lang: str | None = None) -> "RegisterReading":
    """Show how a register is read: its columns, its rows, and what was not understood."""
    from qedro_core.reports.register_reading import register_reading

    settings = Inputs(None, {"config": config, "register": path, "lang": lang}).settings(
        ("vocabulary", "register")
    )
    return replace(register_reading(settings.registers[0]), context=context_of(settings))
