import pytest

from tests.cosmos.running import run_everything
from tests.support.machine import ROOT

# A real run of a layout takes a minute. The third differs only in where its tests run, and has its capture.
LIVE_LAYOUTS = ["tests_after_each", "one_build_task"]


def pytest_collection_modifyitems(items):
    def is_run(item):
        given = item.callspec.params if hasattr(item, "callspec") else {}
        return given.get("events") != "live" or given.get("layout") in (None, *LIVE_LAYOUTS)

    items[:] = filter(is_run, items)


@pytest.fixture(scope="session", params=["saved", "live"])
def events(request, tmp_path_factory):
    """A folder of each DAG's events: the saved captures, and then those of a real run of Cosmos."""
    if request.param == "saved":
        return ROOT / "tests" / "data" / "captures" / "cosmos"
    return run_everything(
        tmp_path_factory.mktemp("cosmos"), request.getfixturevalue("postgres"), LIVE_LAYOUTS
    )
