import gc
import os

import pytest
from hypothesis import Phase, settings

import qedro_core
from tests.support.lineage import Estate
from tests.support.office import Office
from tests.support.postgres import running_postgres
from tests.support.reviews import Company
from tests.support.store import running_store

# As in the command: searching the many live objects for cycles took a tenth of the time.
gc.set_threshold(100_000)

# Shrinking a failing example can take minutes.
settings.register_profile(
    "seeded",
    phases=[Phase.explicit, Phase.generate],
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
)
settings.load_profile("seeded")

# Nothing under test may call home or look for a cloud's metadata service.
os.environ.update(
    DO_NOT_TRACK="1",
    DBT_SEND_ANONYMOUS_USAGE_STATS="false",
    SCARF_ANALYTICS="false",
    AWS_EC2_METADATA_DISABLED="true",
    NO_GCE_CHECK="true",
)

# These start a server, a cluster or a browser, or install the package.
SLOW_FILES = {
    "test_browser",
    "test_browser_at_length",
    "test_buckets",
    "test_dask",
    "test_every_screen",
    "test_in_a_store",
    "test_install",
    "test_kafka",
    "test_live",
    "test_object_stores",
    "test_running",
    "test_sql",
    "test_survey_of_mariadb",
    "test_survey_of_postgresql",
    "test_two_years",
}

# Their tests take a minute each. They start first, so that no worker is left alone with one at the end.
FIRST_FOLDERS = ("cosmos", "airflow", "suite", "dbt", "desk")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: (*FIRST_FOLDERS, item.path.parent.name).index(item.path.parent.name))
    # A file's tests stay on one worker, so that its servers and builds start once.
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(item.path.stem))
        if item.path.stem in SLOW_FILES:
            item.add_marker(pytest.mark.slow)
        if "newest_dbt" in item.fixturenames:
            item.add_marker(pytest.mark.installs)


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture(scope="module")
def store():
    from s3fs import S3FileSystem

    with running_store() as running, pytest.MonkeyPatch.context() as patch:
        for name, value in running.environment.items():
            patch.setenv(name, value)
        S3FileSystem.clear_instance_cache()  # An earlier client has another server's port.
        yield running


@pytest.fixture
def bucket(store):
    return store.new_bucket()


@pytest.fixture
def post(monkeypatch):
    from tests.support.post import running_post

    with running_post() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture(scope="module")
def browser():
    from tests.support.browser import chromium

    with chromium() as running:
        yield running


@pytest.fixture
def estate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Estate(tmp_path)


@pytest.fixture
def company(estate):
    return Company(estate)


@pytest.fixture
def office(estate):
    return Office(estate)


@pytest.fixture
def demo(tmp_path, monkeypatch):
    folder = qedro_core.copy_demo(tmp_path / "demo")
    monkeypatch.chdir(folder)
    return folder
