"""The views of the record. Each is loaded when it is first asked for."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qedro_core.reports.deployer import DeployerView
    from qedro_core.reports.purposes.view import PurposesView
    from qedro_core.reports.ropa.build import Built
    from qedro_core.reports.ropa.record import Record

VIEWS = ("art30", "purposes", "deployer", "authority")


def view_of(view: str, built: "Built") -> "Record | PurposesView | DeployerView":
    if view == "purposes":
        from qedro_core.reports.purposes.build import purposes_view

        return purposes_view(built)
    if view == "authority":
        from qedro_core.reports.purposes.authority import authority_view

        return authority_view(built)
    if view == "deployer":
        from qedro_core.reports.deployer import deployer_view

        return deployer_view(built.record)
    return built.record
