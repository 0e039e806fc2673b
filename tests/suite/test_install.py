"""Installs into new environments, outside the checkout."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.machine import ROOT, SCRIPTS, free_port, program

pytestmark = pytest.mark.installs

MAIN_JOB = """
qedro demo && cd qedro-demo
qedro ropa lineage-declared --strict --out r.json --out r.xlsx --out r.html --out r.md --out r.csv
qedro diff register.yaml r.json
qedro archive lineage --to archive && qedro suggest archive
cd company && qedro ask --out fragen && qedro approve --all --by Officer && qedro lookup --subject customer
qedro seal --out seal.zip && python -m qedro_cli verify seal.zip && cd ..
ART30_EMIT_FILE=new/e art30-emit --job a/b --purpose p --legal-basis contract -- true
python -c "import httpx, rich.console"
cd new && qedro init e && qedro ropa e
"""
# Only a driver that works can find out that nothing listens at $NOWHERE.
READ_A_TABLE = """
qedro events postgresql://$NOWHERE/db#events 2>&1 | grep 'Connection refused'
python - <<'END'
import json, sqlite3
with sqlite3.connect("events.db") as database:
    event = {"eventTime": "2026-03-01T00:00:00Z", "job": {"namespace": "a", "name": "b"}}
    database.execute("create table events as select ? as event", [json.dumps(event)])
END
qedro events sqlite:///events.db#events --strict
"""
# It sets up a new register, and has the desk's second process write a PDF.
AT_THE_DESK = """
mkdir record; qedro desk record --no-browser >address & trap "kill $!" EXIT
python - <<'END'
import pathlib, re, time, httpx
while not (address := pathlib.Path("address").read_text().strip()):
    time.sleep(0.1)
origin = address.partition("/?")[0]
with httpx.Client(base_url=origin, headers={"Origin": origin}, follow_redirects=True, timeout=60) as desk:
    once = re.search('name="once" value="(.*?)"', desk.get(address).text)[1]
    desk.post("/you", data={"once": once, "language": "de", "text.name": "Officer"}).raise_for_status()
    desk.post("/start", data={"once": once, "form": "new"}).raise_for_status()
    desk.get("/static/desk.css").raise_for_status()
    while "data-progress" in desk.get("/").text:
        time.sleep(0.1)
    task = desk.post("/documents/copy", data={"once": once, "suffix": ".pdf"})
    while "data-progress" in desk.get(task.url).text:
        time.sleep(0.1)
END
ls record/documents/*.pdf
"""
NOTIFY = """
printf 'register: r.csv\\nnotify: {officer: [a@b.example, $HOOK]}' > n.yaml
printf 'Name,Purpose\\nPayroll,Paying salaries' > r.csv
export HOOK=http://$NOWHERE/in QEDRO_MAIL_SERVER=mailto://$NOWHERE?from=c@d.example
test "$(qedro notify --config n.yaml 2>&1 | grep -c 'failed.*refused')" = 2
"""
EXTRAS = {
    "desk": AT_THE_DESK,
    "pdf": "qedro demo && qedro ropa qedro-demo/lineage --view purposes --out r.pdf",
    "s3": "python -c \"import fsspec; fsspec.get_filesystem_class('s3')\"",
    "gcs": "python -c \"import fsspec; fsspec.get_filesystem_class('gs')\"",
    "azure": "python -c \"import fsspec; fsspec.get_filesystem_class('az')\"",
    "notify": NOTIFY,
    "sql": READ_A_TABLE,
    "kafka": "QEDRO_API_TIMEOUT=1 qedro events kafka://$NOWHERE/events 2>&1 | grep 'Connection refused'",
    "dask": "python -c 'from distributed import Client'",
    "airflow": "python -c 'from qedro_airflow import Art30Operator, RopaOperator, declare'",
    "dbt": "python -c 'import dbt.cli.main, qedro_dbt.transformer'",
}


def uv(*arguments):
    subprocess.run([program("uv", SCRIPTS), "--quiet", *arguments], check=True)


def python(version):
    if sys.version.startswith(f"{version}."):
        return sys.executable
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    return program(f"python{version}", *pyenv.glob(f"versions/{version}.*/bin"))


def inside(folder, script):
    environment = {
        "PATH": f"{folder / 'env' / 'bin'}{os.pathsep}{os.defpath}",
        "HOME": str(folder),
        "DO_NOT_TRACK": "1",
        "LANG": "C.UTF-8",
        "NOWHERE": f"127.0.0.1:{free_port()}",
    }
    done = subprocess.run(
        ["bash", "-ec", script.replace(" && ", "\n")],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    uv("build", ROOT, "--out-dir", folder)  # The wheel is built from the source archive.
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize(("version", "origin"), [("3.11", "git"), ("3.14", "wheel")])
def test_a_base_install_runs_the_main_job(tmp_path, wheel, version, origin):
    if origin == "git":
        subprocess.run([python(version), "-m", "venv", tmp_path / "env"], check=True)
        pip = [tmp_path / "env/bin/pip", "install", "-q", "--no-compile", f"git+{ROOT.as_uri()}"]
        subprocess.run(pip, check=True, cwd=tmp_path)
    else:
        uv("venv", "--python", python(version), tmp_path / "env")
        uv("pip", "install", "--python", tmp_path / "env", wheel)
    assert "wrote r.xlsx ∎" in inside(tmp_path, MAIN_JOB).stdout
    assert not {"airflow", "dbt", "boto3", "fsspec"} & {
        path.name for path in tmp_path.glob("env/lib/*/site-packages/*")
    }
    assert (
        'pip install ".[pdf]"'
        in inside(tmp_path, "qedro events qedro-demo/lineage --out r.pdf || true").stderr
    )
    assert 'pip install ".[desk]"' in inside(tmp_path, "qedro desk || true").stderr
    for extra, source in (("sql", "sqlite:///events.db#events"), ("kafka", "kafka://$NOWHERE/events")):
        assert f'pip install ".[{extra}]"' in inside(tmp_path, f"qedro events {source} || true").stderr


@pytest.mark.parametrize("extra", EXTRAS)
@pytest.mark.parametrize(("version", "origin"), [("3.11", "git"), ("3.14", "wheel")])
def test_each_extra_installs_alone(tmp_path, wheel, extra, version, origin):
    # dbt-core 1.11 does not start on Python 3.14.
    uv("venv", "--python", python("3.11" if extra == "dbt" else version), tmp_path / "env")
    # dbt-core 1.12 downloads a binary while it installs, which a closed network refuses.
    uv(
        "pip",
        "install",
        "--python",
        tmp_path / "env",
        f"{wheel}[{extra}]" if origin == "wheel" else f"qedro-core[{extra}] @ git+{ROOT.as_uri()}",
        *["dbt-core<1.12"] * (extra == "dbt"),
    )
    inside(tmp_path, EXTRAS[extra])


@pytest.mark.parametrize(
    "extras",
    [(), ("pdf", "s3", "gcs", "azure", "sql", "kafka", "dask", "desk", "notify"), ("airflow",), ("dbt",)],
    ids=str,
)
def test_the_lower_bounds_work(tmp_path, wheel, extras):
    uv("venv", "--python", python("3.11"), tmp_path / "env")
    options = [f"--extra={extra}" for extra in extras]
    uv(
        "pip",
        "install",
        "--python",
        tmp_path / "env",
        "--resolution=lowest-direct",
        "-r",
        ROOT / "pyproject.toml",
        *options,
    )
    uv("pip", "install", "--python", tmp_path / "env", "--no-deps", wheel)
    inside(tmp_path, "\n".join(EXTRAS[extra] for extra in extras) or MAIN_JOB)
