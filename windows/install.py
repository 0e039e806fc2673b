"""Installs Qedro into a Python environment of its own. install.cmd finds a Python, and runs this with it."""

import ctypes
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).absolute().parent
FOLDER, LAUNCHER = "Qedro", "Qedro.cmd"
_CSIDL_DESKTOPDIRECTORY, _MAX_PATH = 0x10, 260


class InstallError(Exception):
    """The message says what failed, and what to do about it."""


def what_to_install() -> list[str]:
    """pip's arguments for a folder of wheels, a single wheel, or the folder that was downloaded."""
    wheels = HERE / "wheels"
    if wheel := _wheel_in(wheels):
        return ["--no-index", "--find-links", wheels.as_uri(), f"{wheel}[desk]"]
    if wheel := _wheel_in(HERE):
        return [f"{wheel}[desk]"]
    if (HERE.parent / "qedro_core").is_dir():
        return [f"{HERE.parent}[desk]"]
    raise InstallError(
        f"There is nothing to install in {HERE}.\n"
        "Leave this folder inside the download, or put the file qedro_core-....whl into it."
    )


def _wheel_in(folder: Path) -> Path | None:
    found = sorted(folder.glob("qedro_core-*.whl"))
    if len(found) > 1:
        raise InstallError(f"{folder} holds several files named qedro_core-....whl. Keep only one of them.")
    return found[0] if found else None


def install(target: Path) -> None:
    packages = what_to_install()
    python = target / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    print(f"Installing Qedro into {target}. This can take a few minutes.", flush=True)
    _run(
        [sys.executable, "-I", "-m", "venv", target],
        f"The folder {target} could not be set up. Close every Qedro window, and try again.",
    )
    # An earlier install may have the same version number, or packages that were made for another Python.
    options = ["--force-reinstall", "--quiet", "--disable-pip-version-check"]
    _run(
        [python, "-I", "-m", "pip", "install", *options, *packages],
        "The packages could not be installed, and the lines above say why. If your network blocks the\n"
        'download, see "Without the internet" in docs/officer/windows.md.',
    )
    _run([python, "-I", "-m", "qedro_cli", "--version"], "Qedro does not start, and the lines above say why.")


def _run(command: list[str | Path], if_it_fails: str) -> None:
    try:
        status = subprocess.run(command).returncode
    except OSError as error:
        raise InstallError(
            f"Windows did not start {command[0]}: {error.strerror}\nAsk your IT department to allow it."
        ) from None
    if status:
        raise InstallError(if_it_fails)


def find_desktop() -> Path | None:
    """Only Windows knows where it is, because OneDrive or a company's policy can move it."""
    if sys.platform != "win32":
        return None
    path = ctypes.create_unicode_buffer(_MAX_PATH)
    failed = ctypes.windll.shell32.SHGetFolderPathW(None, _CSIDL_DESKTOPDIRECTORY, None, 0, path)
    return None if failed else Path(path.value)


def launcher() -> bytes:
    """desk.cmd with another default. It spells out no user's name, which a code page could garble."""
    return (HERE / "desk.cmd").read_bytes().replace(b"%~dp0.", rf"%USERPROFILE%\{FOLDER}".encode())


def add_launcher(home: Path, desktop: Path | None) -> str:
    """Says what to double-click. Qedro is installed by now, so nothing here is a failure."""
    folder = home / FOLDER
    with suppress(OSError):
        folder.mkdir(exist_ok=True)
        with suppress(OSError):
            if desktop:
                (desktop / LAUNCHER).write_bytes(launcher())
                return f"Double-click {LAUNCHER} on your Desktop. Your record is kept in {folder}."
        (folder / LAUNCHER).write_bytes(launcher())
        return f"Nothing could be put on your Desktop. Double-click {folder / LAUNCHER} instead."
    return (
        f"The folder {folder} could not be set up.\n"
        f"Copy {HERE / 'desk.cmd'} into a folder for your record, and double-click it there."
    )


if __name__ == "__main__":
    try:
        install(Path(sys.argv[1]))
    except InstallError as error:
        sys.exit(f"\nNOT INSTALLED. {error}")
    print(f"\nINSTALLED. {add_launcher(Path.home(), find_desktop())}")
