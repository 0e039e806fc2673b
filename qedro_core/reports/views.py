"""The views of the record. Each is loaded when it is first asked for."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qedro_core.reports.deployer import DeployerView
    from qedro_core.reports.dpia import DpiaView
    from qedro_core.reports.purposes.view import PurposesView
    from qedro_core.reports.recipients import RecipientsView
    from qedro_core.reports.ropa.built import Built
    from qedro_core.reports.ropa.record import Record

    AnyView = Record | PurposesView | DeployerView | RecipientsView | DpiaView

VIEWS = ("art30", "purposes", "deployer", "authority", "recipients", "dpia")
BY_ENTRY = ("purposes", "authority")


def view_of(view: str, built: "Built") -> "AnyView":
    if view == "purposes":
        from qedro_core.reports.purposes.build import purposes_view

        return purposes_view(built)
    if view == "authority":
        from qedro_core.reports.purposes.authority import authority_view

        return authority_view(built)
    if view == "deployer":
        from qedro_core.reports.deployer import deployer_view

        return deployer_view(built.record)
    if view == "recipients":
        from qedro_core.reports.recipients import recipients_view

        return recipients_view(built)
    if view == "dpia":
        from qedro_core.reports.dpia import dpia_view

        return dpia_view(built)
    return built.record
