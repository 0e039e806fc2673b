"""What Windows needs, as far as Linux can show it. docs/officer/windows.md says what was run under Wine."""

import builtins
import ctypes
import errno
import os
import re
import runpy
import shlex
import shutil
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

import qedro_core as qedro
from qedro_cli import terminal
from qedro_cli.main import main
from qedro_core import errors
from qedro_core.documents.config import load_settings
from qedro_core.documents.disk import documents_from
from qedro_core.model import storage
from qedro_core.stored.seal.contents import SealedDocuments
from qedro_core.stored.seal.settings import SealedDisk
from qedro_core.stored.writing import write_files
from tests.support.command import DEMO, shell
from tests.support.machine import ROOT

SCRIPTS = ROOT / "windows"
REGISTER = b"Name,Purpose,Legal basis\nPayroll,Paying salaries,contract\n"
LOCKED = "it is open in Excel or another program, which has locked it"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def refuse(monkeypatch, method, name, winerror=None):
    """A stand-in for Windows, which refuses a file that is open. Only some calls give its own number."""
    original = getattr(Path, method)

    def refusing(path, *arguments, **options):
        if path.name != name:
            return original(path, *arguments, **options)
        error = PermissionError(errno.EACCES, "Permission denied", str(path))
        error.winerror = winerror
        raise error

    monkeypatch.setattr(Path, method, refusing)


def test_the_module_is_the_command(tmp_path):
    done = shell("python -m qedro_cli --version && python -m qedro_cli verify none.zip", tmp_path)
    assert (done.returncode, done.stdout) == (1, f"qedro {qedro.__version__}\n")
    assert done.stderr.startswith("qedro: error: cannot read none.zip")


@pytest.mark.parametrize(
    ("system", "beside", "words"),
    [
        ("linux", "other", "Permission denied$"),
        ("linux", "~$VVT.xlsx", LOCKED),
        ("win32", "~$VVT.xlsx", LOCKED),
        ("win32", "other", "Permission denied. If it is open in Excel"),
    ],
)
def test_a_register_that_is_refused_is_called_locked_only_on_evidence(monkeypatch, system, beside, words):
    Path("VVT.xlsx").touch()
    Path(beside).touch()
    monkeypatch.setattr(errors, "sys", SimpleNamespace(platform=system))
    refuse(monkeypatch, "open", "VVT.xlsx")
    with pytest.raises(qedro.UsageError, match=f"cannot read VVT.xlsx: {words}"):
        qedro.register("VVT.xlsx")


@pytest.mark.parametrize("locked", ["a.csv", "b.csv"])
def test_one_locked_output_leaves_all_of_them_as_they_were(tmp_path, monkeypatch, locked):
    write_files({"a.csv": b"old", "b.csv": b"old"})
    monkeypatch.setattr(storage, "sys", SimpleNamespace(platform="win32"))
    refuse(monkeypatch, "rename", locked, winerror=32)
    with pytest.raises(qedro.QedroError, match=f"cannot write {locked}: {LOCKED}"):
        write_files({"a.csv": b"new", "b.csv": b"new"})
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old", b"old"]


@pytest.mark.parametrize(
    ("written", "sealed_as"),
    [
        ("..\\in\\", "sub/../in"),
        (r".\in", "sub/in"),
        (r"C:\data\in", "C:/data/in"),
        (r"\\server\data$\in", "//server/data$/in"),
        (r"made\on Linux", r"sub/made\on Linux"),
    ],
)
def test_a_sealed_config_has_the_paths_of_the_system_that_sealed_it(written, sealed_as):
    register = written + ("" if written.endswith("\\") else "/") + "r.csv"
    sealed = SealedDocuments(
        files={"sub/qedro.yaml": "data/settings/1", f"{sealed_as}/r.csv": "data/settings/2"},
        folders={sealed_as: [f"{sealed_as}/r.csv", f"{sealed_as}/old/note.txt"]},
    )
    config = f"controller: ACME\nreviews: {written}\nregister: {register}\n"
    with documents_from(
        SealedDisk(sealed, {"data/settings/1": config.encode(), "data/settings/2": REGISTER})
    ):
        settings = load_settings(Path("sub/qedro.yaml"), None, None, [], [])
    assert (str(settings.reviews.folder), settings.reviews.passed_over) == (sealed_as, ("old/note.txt",))
    assert [(str(read.path), len(read.rows)) for read in settings.registers] == [(f"{sealed_as}/r.csv", 1)]


def test_init_names_a_source_on_another_drive_in_full(tmp_path, monkeypatch):
    def on_another_drive(*_):
        raise ValueError("path is on mount 'C:', start on mount 'Z:'")

    Path("r.csv").write_bytes(REGISTER)
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", on_another_drive)
        path = qedro.init(register="r.csv")
    assert str(tmp_path / "r.csv") in path.read_text()


def test_a_typst_that_does_not_load_is_not_called_missing(monkeypatch):
    original = builtins.__import__

    def importing(name, *arguments, **options):
        if name == "typst":
            raise ImportError("DLL load failed")
        return original(name, *arguments, **options)

    report = qedro.events(DEMO / "lineage")
    monkeypatch.setattr(builtins, "__import__", importing)
    with pytest.raises(qedro.QedroError, match="installed but does not load: DLL load failed"):
        qedro.render(report, "pdf")


def test_arguments_are_not_expanded(monkeypatch):
    monkeypatch.setattr(click.core, "os", SimpleNamespace(name="nt", environ=os.environ))
    monkeypatch.setattr(sys, "argv", ["qedro", "demo", "$FOLDER"])
    monkeypatch.setenv("FOLDER", "expanded")
    assert main() == 0
    assert os.listdir() == ["$FOLDER"]


def test_quotes_and_colour_suit_the_console(monkeypatch):
    console = SimpleNamespace(isatty=lambda: True, encoding="utf-8")
    monkeypatch.setattr(terminal, "sys", SimpleNamespace(platform="win32", stdout=console))
    for name in ("NO_COLOR", "WT_SESSION"):
        monkeypatch.delenv(name, raising=False)
    assert terminal.quoted("a b") == '"a b"'
    with click.Context(click.Command("ropa")):
        assert not terminal.stdout_style().colour
        monkeypatch.setenv("WT_SESSION", "1")
        assert terminal.stdout_style().colour


def test_german_needs_no_codes_in_the_old_console_encoding():
    done = shell("qedro ropa lineage --view purposes --lang de", DEMO, {"PYTHONIOENCODING": "cp850"})
    assert done.returncode == 0
    assert "\\u" not in done.stdout


@pytest.mark.parametrize("script", sorted(SCRIPTS.glob("*.cmd")), ids=lambda script: script.name)
def test_a_script_reads_the_same_in_every_code_page_and_has_its_labels(script):
    text = script.read_bytes().decode("ascii")
    assert text.count("\n") == text.count("\r\n")
    assert set(re.findall(r"(?:goto |call :)(\w+)", text)) == set(re.findall(r"(?m)^:(\w+)", text))


def test_the_commands_of_the_script_make_the_documents(tmp_path):
    shutil.copy(DEMO / "qedro.yaml", tmp_path)
    with open("qedro.yaml", "a") as config:
        config.write(f"sources: [{DEMO / 'lineage'}]\n")
    for command in re.findall(r"-m qedro_cli (.*) %OPTIONS%", (SCRIPTS / "make-record.cmd").read_text()):
        assert main(command.replace("\\", "/").split()) == 0
    assert sorted(os.listdir("output")) == ["authority.pdf", "questions", "record.html", "record.xlsx"]


def test_the_installer_prefers_wheels_and_never_guesses_between_two(tmp_path):
    folder = Path(shutil.copytree(SCRIPTS, tmp_path / "windows", ignore=shutil.ignore_patterns("wheels")))
    installer = SimpleNamespace(**runpy.run_path(str(folder / "install.py")))
    with pytest.raises(installer.InstallError, match="nothing to install"):
        installer.what_to_install()
    Path("qedro_core").mkdir()
    assert installer.what_to_install() == [f"{tmp_path}[desk]"]
    (folder / "qedro_core-1.whl").touch()
    assert installer.what_to_install() == [f"{folder}/qedro_core-1.whl[desk]"]
    (folder / "wheels").mkdir()
    (folder / "wheels/qedro_core-2.whl").touch()
    assert installer.what_to_install()[0] == "--no-index"
    (folder / "wheels/qedro_core-3.whl").touch()
    with pytest.raises(installer.InstallError, match="Keep only one"):
        installer.what_to_install()


@pytest.fixture
def installer():
    return SimpleNamespace(**runpy.run_path(str(SCRIPTS / "install.py")))


def test_the_extra_that_is_installed_also_serves_the_script_that_makes_a_pdf():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert set(extras["pdf"]) <= set(extras["desk"])


@pytest.mark.parametrize("end", ["", "/"])
def test_the_command_of_the_script_opens_the_desk_and_the_browser(tmp_path, monkeypatch, end):
    (folder := tmp_path / "Prüfung & Recht").mkdir()
    served = []
    monkeypatch.setattr("qedro_desk.server.serve", lambda *given, **named: served.append((*given, named)))
    [command] = re.findall(r"-I -m qedro_cli (.*)", (SCRIPTS / "desk.cmd").read_text())
    assert main(shlex.split(command.replace("\\", "/").replace("%FOLDER%", f"{folder}{end}"))) == 0
    assert served == [(folder, 0, {"opens_browser": True})]


@pytest.mark.parametrize(("status", "found"), [(0, Path("OneDrive - Müller/Desktop")), (-2147024893, None)])
def test_windows_is_asked_for_the_desktop(installer, monkeypatch, status, found):
    def answer(window, which, user, flags, path):
        assert (which, flags) == (0x10, 0)  # The Desktop, where it is now and not where it is by default.
        path.value = str(found or "")
        return status

    windows = SimpleNamespace(shell32=SimpleNamespace(SHGetFolderPathW=answer))
    monkeypatch.setattr(ctypes, "windll", windows, raising=False)
    monkeypatch.setitem(installer.find_desktop.__globals__, "sys", SimpleNamespace(platform="win32"))
    assert installer.find_desktop() == found


def test_the_launcher_is_the_script_with_the_folder_that_was_made(installer, tmp_path):
    (home := tmp_path / "Müller & Söhne").mkdir()
    assert "Double-click Qedro.cmd on your Desktop" in installer.add_launcher(home, tmp_path)
    assert os.listdir(home / "Qedro") == []
    script, launcher = (
        path.read_bytes().split(b"\r\n") for path in (SCRIPTS / "desk.cmd", Path("Qedro.cmd"))
    )
    changed = [new for old, new in zip(script, launcher, strict=True) if new != old]
    assert changed == [rb'if "%~1"=="" set "FOLDER=%USERPROFILE%\Qedro"']


def test_an_update_renews_the_launcher_and_keeps_the_record(installer, tmp_path):
    write_files({"Qedro/VVT.csv": REGISTER, "Qedro.cmd": b"old"})
    installer.add_launcher(tmp_path, tmp_path)
    assert Path("Qedro.cmd").read_bytes() == installer.launcher()
    assert [path.read_bytes() for path in Path("Qedro").iterdir()] == [REGISTER]


@pytest.mark.parametrize("desktop", [None, Path("not connected")])
def test_without_a_desktop_the_launcher_lies_in_the_folder(installer, tmp_path, desktop):
    launcher = tmp_path / "Qedro/Qedro.cmd"
    assert f"Double-click {launcher} instead" in installer.add_launcher(tmp_path, desktop)
    assert launcher.read_bytes() == installer.launcher()


def test_without_its_folder_there_is_no_launcher(installer, tmp_path):
    Path("Qedro").touch()
    assert f"Copy {SCRIPTS / 'desk.cmd'} into a folder" in installer.add_launcher(tmp_path, tmp_path)
    assert os.listdir() == ["Qedro"]
