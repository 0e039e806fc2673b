"""Finds the hooks' events in dbt's log files, whatever their format, and under `target/`."""

import json
import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from qedro_core import Notice, translatable
from qedro_dbt.history import History, Invocation, SavedEvents
from qedro_dbt.project import FileError, read_bytes

LOG_NAME = re.compile(r"dbt\.log(?:\.(\d+))?")

# After the time, dbt Core writes `[debug] [MainThread]: `, and dbt Fusion `[debug]: `.
_PREFIX = re.compile(rb"(?:\x1b\[0m)?\d\d:\d\d:\d\d(?:\.\d+)? +(?:\[\w+ *\](?:: | +(?:\[.{10}\]: )?))?")
# dbt Core writes 30 signs on each side, and dbt Fusion 20.
_SEPARATOR = re.compile(rb"={20,30} \S+ \| (\S+) ={20}")
# The log format `text` has no separator, and only the hook's lines name the invocation.
_PLAIN_BEGINNING = re.compile(rb"(?:\x1b\[0m)?\d\d:\d\d:\d\d  Running with dbt")
_HEADING = re.compile(rb"art30: (\d{1,9}) events of invocation (\S+)")
_START = re.compile(rb"art30: start of invocation (\S+) (.*)")
_EVENT_OPENING = b'{"producer": '
_NODE_START = re.compile(
    rb"\d+ of \d+ START (?:sql|python|seed|snapshot|test) "  # dbt Core
    rb"|Started (?:model|seed|snapshot|test) "  # dbt Fusion
)
# Unlike what the hooks themselves log, this is there at the level `info` too.
_START_HOOK = re.compile(rb"\d+ of \d+ START hook: art30\.on-run-start")
_MAY_BE_RELEVANT = re.compile(rb'art30: | START |Started |Running with dbt|={20} |{"producer": ').search
_BEGINNING = b"Running with dbt"
# dbt may log a few warnings before it names its version.
_OPENING_LINES = 5
_OLDEST_FILE_KEPT = 5
_INVOCATION_ID = re.compile(rb'"invocation_id": ?"([\w-]+)"')


def log_files(folder: Path) -> list[Path]:
    """A folder's logs, oldest first. If it cannot be listed, the reader is left to report its dbt.log."""
    try:
        names = [name for path in folder.iterdir() if (name := LOG_NAME.fullmatch(path.name))]
    except OSError as error:
        return [] if isinstance(error, FileNotFoundError) else [folder / "dbt.log"]
    return [folder / name[0] for name in sorted(names, key=lambda name: -int(name[1] or 0))]


def has_lost_older_files(paths: list[Path]) -> bool:
    """dbt deletes the oldest of its files when it needs one more. A whole log opens with a command."""
    numbers = [int(name[1] or 0) for path in paths if (name := LOG_NAME.fullmatch(path.name))]
    if not numbers or numbers[0] >= _OLDEST_FILE_KEPT:
        return bool(numbers)
    try:
        entries = (line for line in _lines(paths[0]) if _SEPARATOR.match(line) or _entry(line)[1])
        opening = list(islice(entries, _OPENING_LINES))
    except FileError:
        return False  # The reader reports it.
    return bool(opening) and not any(_SEPARATOR.match(line) or _BEGINNING in line for line in opening)


def missing_files(paths: list[Path]) -> Iterator[Notice]:
    """For a file that is gone from between two others."""
    numbers = {int(name[1] or 0) for path in paths if (name := LOG_NAME.fullmatch(path.name))}
    for newer, older in pairwise(sorted(numbers)):
        if older > newer + 1:
            place = str(paths[0].with_name(f"dbt.log.{newer + 1}"))
            yield Notice(
                "source-cut-short", place, translatable("this log is missing, and older ones are here")
            )


def read_logs(paths: list[Path], history: History) -> Iterator[Notice]:
    reader = _LogReader(history)
    for path in paths:
        try:
            yield from reader.read(str(path), _lines(path))
        except FileError as error:
            yield Notice("unread-file", str(path), error.reason)


class _LogReader:
    """Adds the events in log files to a history. One invocation may span several rotated files."""

    def __init__(self, history: History) -> None:
        self._history = history
        self._running: Invocation | None = None
        self._unnamed = False

    def read(self, name: str, lines: list[bytes]) -> Iterator[Notice]:
        collecting: Invocation | None = None
        for number, line in enumerate(lines, 1):
            if collecting and collecting.expects_more_events and line.startswith(b"{"):
                collecting.add((name, number, line))
            elif _MAY_BE_RELEVANT(line):
                invocation_id, message = _entry(line)
                if heading := _HEADING.match(message):
                    collecting = self._start_collecting(heading, f"{name}:{number}")
                    for event in message.splitlines()[1:]:
                        collecting.add((name, number, event))
                elif start := _START.match(message):
                    self._running = self._named(start[1], f"{name}:{number}")
                    self._running.start = name, number, start[2]
                elif _HEADING.search(line) or (line.startswith(_EVENT_OPENING) and not self._unnamed):
                    yield Notice(
                        "unread-file",
                        f"{name}:{number}",
                        translatable("events that are not as dbt logs them"),
                    )
                else:
                    self._track_progress(invocation_id, line, message, f"{name}:{number}")

    def _start_collecting(self, heading: re.Match[bytes], place: str) -> Invocation:
        invocation = self._named(heading[2], place)
        invocation.announced, invocation.lines, invocation.has_ended = int(heading[1]), [], True
        return invocation

    def _named(self, invocation_id: bytes, place: str) -> Invocation:
        """In a log without ids, it takes the place of the invocation that is running."""
        invocation = self._history.invocation(_text(invocation_id), place)
        if self._running and self._unnamed and self._running is not invocation:
            self._running.nodes_started = 0
        return invocation

    def _track_progress(self, invocation_id: str | None, line: bytes, message: bytes, place: str) -> None:
        if invocation_id or _PLAIN_BEGINNING.match(line):
            self._running = self._history.invocation(invocation_id or f"at {place}", place)
            self._unnamed = not invocation_id
        if self._running and _NODE_START.match(message):
            self._running.nodes_started += 1
        elif self._running and _START_HOOK.match(message):
            self._running.has_package = True


def read_last_events(target: Path, history: History) -> Iterator[Notice]:
    """Reads the hook's file, which has the latest invocation's events at any log level and unblanked."""
    paths = target.glob("run/art30/dbt_project.yml/hooks/art30-on-run-end-*.sql")
    for path in sorted(paths):
        try:
            lines = [(str(path), number, line) for number, line in enumerate(_lines(path), 1) if line]
        except FileError as error:
            yield Notice("unread-file", str(path), error.reason)
            continue
        named = _INVOCATION_ID.search(lines[0][2]) if lines else None
        if named:
            history.fill_in(SavedEvents(_text(named[1]), lines), str(path))
        else:
            yield Notice("unread-file", str(path), translatable("not as the art30 package writes it"))


def _lines(path: Path) -> list[bytes]:
    content = read_bytes(path)
    # PowerShell's redirection writes UTF-16.
    if (encoding := json.detect_encoding(content)) != "utf-8":
        content = content.decode(encoding, "replace").encode()
    return content.splitlines()


def _entry(line: bytes) -> tuple[str | None, bytes]:
    """The invocation that a line names, if any, and its message."""
    if line.startswith(b"{"):
        try:
            info = json.loads(line)["info"]
            return str(info["invocation_id"]), info["msg"].encode()
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return None, b""
    if separator := _SEPARATOR.match(line):
        return _text(separator[1]), b""
    prefix = _PREFIX.match(line)
    return None, line[prefix.end() :] if prefix else b""


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")
