"""The parts of the Windows wrapper that any system can run. The Windows guide says what ran under Wine."""

import os
import signal
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from art30_emit import event_file as event_files
from art30_emit.windows_process import WindowsCommand, find_program, program_line, result_of, script_line


@pytest.mark.parametrize(
    ("typed", "arguments"),
    [
        (r'dtexec /SET \Package.Value;"a  b"', ["dtexec", "/SET", r"\Package.Value;a  b"]),
        (r'"C:\a b\x.exe" "c:\d e\\" "" -- \"', [r"C:\a b\x.exe", "c:\\d e\\", "", "--", '"']),
        ('x "never closed', ["x", "never closed"]),
    ],
)
def test_a_program_gets_its_line_as_it_was_typed(typed, arguments):
    own_line = rf'"C:\Program Files\python.exe"  emit --purpose "a -- \"b" -- {typed}'
    own_arguments = ["python.exe", "emit", "--purpose", 'a -- "b', "--", *arguments]
    assert program_line(arguments, own_line, own_arguments) == typed


def test_arguments_that_are_not_those_of_the_process_are_quoted_anew():
    assert program_line(["x", "a b"], "python job.py c", ["python", "job.py", "c"]) == 'x "a b"'


def test_no_argument_of_a_script_becomes_a_command_or_a_variable():
    line = script_line([r"C:\R&D\job.cmd", "/plain", "", "a=b", '"&del x', "%OS%"])
    assert line == (
        r'cmd.exe /d /v:off /s /c ""C:\R&D\job.cmd" /plain "" "a=b" """&del x" '
        '"%ART30_EMIT_PERCENT%OS%ART30_EMIT_PERCENT%""'
    )
    with pytest.raises(OSError, match="line break"):
        script_line(["job.cmd", "a\ndel x"])


def test_a_status_keeps_all_its_bits():
    assert result_of(300) == (300, "exited with status 300")
    assert result_of(0xC0000005) == (-1073741819, "exited with status 0xC0000005")


def test_a_program_is_found_without_its_ending(tmp_path, monkeypatch):
    Path("tools").mkdir()
    for name in ("job", "job.js", "tools/job.cmd"):
        Path(name).touch()
    monkeypatch.setenv("PATH", str(tmp_path / "tools"))
    monkeypatch.setenv("PATHEXT", ".EXE;.JS;.CMD")
    assert {find_program(name) for name in ("job", "job.cmd", "tools/job")} == {f"{tmp_path}/tools/job.cmd"}
    with pytest.raises(OSError, match="Put the program that runs it in front"):
        find_program("job.js")
    with pytest.raises(FileNotFoundError):
        find_program("other")


def test_ctrl_c_before_the_start_ends_the_run_without_the_command(monkeypatch):
    handlers = {}
    monkeypatch.setattr(signal, "Signals", {"SIGINT": 2, "SIGBREAK": 21})
    monkeypatch.setattr(signal, "signal", handlers.__setitem__)
    command = WindowsCommand(["no-such-command"])
    assert command.run().status == 127
    handlers[21]()
    assert command.run() == (0xC000013A - 2**32, "ended by Ctrl-C or Ctrl-Break")


def test_nothing_is_appended_without_the_lock(event_file, tmp_path, monkeypatch, caplog):
    held = set()

    def locking(descriptor, mode, _):
        """A stand-in for `msvcrt.locking`, which raises when another handle has the lock."""
        file = os.fstat(descriptor).st_ino
        if mode == "unlock":
            held.remove(file)
        elif file in held:
            raise PermissionError
        else:
            held.add(file)

    msvcrt = SimpleNamespace(locking=locking, LK_NBLCK="lock", LK_UNLCK="unlock")
    monkeypatch.setitem(sys.modules, "msvcrt", msvcrt)
    monkeypatch.setattr(event_files, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(event_files, "_WINDOWS_LOCK_WAIT", 0.02)
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path))
    file = event_files.EventFile()
    file.append(["first"])
    file.append(["second"])
    held.add(event_file.stat().st_ino)
    file.append(["third"])
    assert event_file.read_text() == "first\nsecond\n"
    assert (tmp_path / "art30-emit/undelivered.jsonl").read_text() == "third\n"
    assert "its lock could not be taken" in caplog.text
