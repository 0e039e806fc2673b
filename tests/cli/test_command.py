import json
import os
import pty
import signal
import subprocess
import sys

import pytest

import qedro_core as qedro
from qedro_cli import terminal
from tests.support.command import DEMO, shell
from tests.support.machine import SCRIPTS


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("ropa lineage", 0, ""),
        ("ropa lineage --since 2030-01-01", 0, ""),
        ("ropa nowhere", 1, "cannot read nowhere"),
        ("ropa marquez:5000", 1, "start with http://"),
        ("ropa lineage --out qedro.yaml/r.json", 1, "cannot write qedro.yaml/r.json: Not a directory"),
        ("ropa lineage > /dev/full", 1, "cannot write the output: No space left"),
        ("ropa", 2, "no source was given"),
        ("ropa lineage --out r.docx", 2, "cannot tell the format of r.docx"),
        ("ropa lineage --format docx", 2, "there is no format 'docx'"),
        ("ropa lineage --config none.yaml", 2, "cannot read none.yaml"),
        ("ropa lineage --workers 0", 2, "--workers must be at least 1"),
        ("ropa lineage <&- >&- 2>&-", 0, ""),
        ("ropa nowhere >&-", 1, "cannot read nowhere"),
        ("ropa lineage --strict --allow from-mapping", 0, ""),
        ("ropa lineage --fail-on from-mapping", 3, "! from-mapping: "),
        ("ropa lineage --fail-on no-retention", 2, "belongs to --view purposes"),
        ("ropa lineage --baseline r.json", 2, "only has an effect with --strict"),
        ("ropa lineage --format json --out lineage/crm.ndjson", 2, "never overwritten"),
        ("ropa lineage --format text --out ./qedro.yaml", 2, "never overwritten"),
        ("ropa - --format json --out lineage/crm.ndjson < lineage/crm.ndjson", 2, "never overwritten"),
        ("ropa lineage --config ''", 2, "--config is empty"),
        ("erasure lineage --dataset transactions", 2, "could be"),
        ("provenance lineage --dataset dunning_cases --depth 0", 2, "--depth must be at least 1"),
        ("diff qedro.yaml register.yaml", 2, "neither a JSON record"),
        ("init lineage", 2, "qedro.yaml exists"),
        ("demo .", 2, "is not an empty folder"),
        ("ropa lineage --strict", 3, ""),
        ("ropa lineage-declared --strict", 0, ""),
        ("quality lineage --strict", 3, ""),
        ("quality lineage --strict --domain billing", 0, ""),
    ],
)
def test_exit_status(demo, command, status, message):
    done = shell(f"qedro {command}", demo)
    assert (done.returncode, message in done.stderr) == (status, True), done.stderr


def test_out_writes_several_formats_and_reasons_go_to_stderr(demo):
    done = shell(
        "qedro ropa lineage --out new/a.json --out b.MD; qedro ropa lineage-declared --format json --out "
        "c.txt",
        demo,
    )
    assert done.stdout == "wrote new/a.json\nwrote b.MD\nwrote c.txt ∎\n"
    assert [line[:15] for line in done.stderr.splitlines()] == ["! 13 activities"]
    assert json.loads((demo / "c.txt").read_text())["complete"]


@pytest.mark.parametrize("second", ["qedro.yaml/r.html", "r.xlsx"])
def test_when_one_output_fails_none_is_replaced(demo, second):
    (demo / "r.csv").write_text("old")
    before = set(demo.iterdir())
    done = shell(f"ulimit -f 16; qedro ropa lineage --out r.csv --out {second}", demo)
    assert (done.returncode, (demo / "r.csv").read_text(), set(demo.iterdir())) == (1, "old", before)


def test_strict_says_so_when_only_stated_entries_fail_it(demo):
    command = "qedro ropa lineage-declared --activities activities.yaml --strict --out r.json"
    failed, allowed = (shell(f"{command} {more}", demo) for more in ("", "--allow declared-activity"))
    assert (failed.returncode, "--allow declared-activity" in failed.stderr) == (3, True)
    assert (allowed.returncode, "--allow" in allowed.stderr) == (0, False)


def test_a_seal_of_several_companies_says_how_to_get_the_copy_of_one(demo):
    assert "--controller ID --out copy.pdf" in shell("qedro seal --out s.zip", demo / "company").stdout


def test_the_gates(demo):
    shell("qedro ropa lineage --out old.json; qedro ropa lineage-declared --out new.json", demo)
    gate = "qedro ropa lineage --strict --out r.json --baseline"
    commands = [
        f"{gate} old.json",
        f"{gate} new.json",
        f"{gate} r.json",
        "qedro diff old.json new.json",
        "qedro diff old.json new.json --exit-code",
        "qedro diff old.json r.json --exit-code",
        "qedro diff old.json new.json --out old.json",
    ]
    assert [shell(command, demo).returncode for command in commands] == [0, 3, 2, 0, 3, 0, 2]


@pytest.mark.parametrize(
    "command",
    [
        "qedro --no-symbol events lineage",
        "qedro events lineage --no-symbol",
        "QEDRO_NO_SYMBOL=1 qedro events lineage",
        "PYTHONIOENCODING=ascii qedro events lineage",
    ],
)
def test_the_mark_in_words(command):
    assert shell(command, DEMO).stdout.splitlines()[0].endswith("3 files [complete]")


def test_the_same_input_gives_the_same_bytes_in_any_process():
    outputs = {
        shell(f"PYTHONHASHSEED={seed} qedro ropa lineage --view purposes --format html", DEMO).stdout
        for seed in (1, 2)
    }
    assert len(outputs) == 1


def test_version_help_completion_and_a_closed_pipe():
    assert shell("qedro --version", DEMO).stdout.startswith("qedro 0.")
    assert "provenance" in shell("qedro -h", DEMO).stdout
    assert (
        shell(
            "_QEDRO_COMPLETE=bash_complete COMP_WORDS='qedro ropa --format x' COMP_CWORD=3 qedro", DEMO
        ).stdout
        == "plain,xlsx\n"
    )
    closed = shell("qedro ropa lineage --format json | true; echo ${PIPESTATUS[0]}", DEMO)
    assert (closed.stdout, closed.stderr) == ("141\n", "")


def test_ctrl_c():
    process = subprocess.Popen(
        [SCRIPTS / "qedro", "events", "-"], stdin=subprocess.PIPE, stderr=subprocess.PIPE
    )
    process.stdin.write(b" " * (1 << 20))  # More than a pipe holds, so it is reading by now.
    process.stdin.flush()
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=60)[1].strip(), process.returncode) == (b"", 130)


@pytest.mark.parametrize(
    ("arguments", "env", "expected"),
    [
        ([], {}, b"\x1b[1m"),
        ([], {"NO_COLOR": "1"}, b"636 "),
        (["--format", "xlsx"], {}, b"qedro: error: xlsx cannot be shown"),
    ],
)
def test_on_a_terminal(arguments, env, expected):
    ours, theirs = pty.openpty()
    environment = (
        {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"} | env
    )
    subprocess.run(
        [SCRIPTS / "qedro", "events", "lineage", *arguments],
        cwd=DEMO,
        env=environment,
        stdout=theirs,
        stderr=theirs,
    )
    assert os.read(ours, 4096).startswith(expected)


@pytest.mark.parametrize("on_a_terminal", [True, False])
def test_a_long_read_shows_progress_only_on_a_terminal(capsys, monkeypatch, on_a_terminal):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(terminal, "_QUIET_SECONDS", -1)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_a_terminal)
    with terminal.progress() as progress:
        qedro.events(DEMO / "lineage", reading=qedro.Reading(progress=progress))
    out, err = capsys.readouterr()
    assert (out, "636 events read" in err) == ("", on_a_terminal)
