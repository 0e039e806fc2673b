"""The views of the record. Each is loaded when it is first asked for."""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from qedro_core.errors import UsageError

if TYPE_CHECKING:
    from qedro_core.record.record import Record
    from qedro_core.reports.deployer import DeployerView
    from qedro_core.reports.dpia import DpiaView
    from qedro_core.reports.jobs_view import JobsView
    from qedro_core.reports.purposes.view import PurposesView
    from qedro_core.reports.recipients.view import RecipientsView
    from qedro_core.reports.retention.view import RetentionView
    from qedro_core.reports.status.view import StatusView

    AnyView: TypeAlias = (
        JobsView | PurposesView | DeployerView | RecipientsView | DpiaView | StatusView | RetentionView
    )

VIEWS = {
    "art30": ("jobs_view", "jobs_view"),
    "purposes": ("purposes.build", "purposes_view"),
    "deployer": ("deployer", "deployer_view"),
    "authority": ("purposes.authority", "authority_view"),
    "recipients": ("recipients.build", "recipients_view"),
    "dpia": ("dpia", "dpia_view"),
    "status": ("status.build", "status_view"),
    "retention": ("retention.build", "retention_view"),
}
"""For each view, the module and the function that draw it from the record."""

BY_ENTRY = ("purposes", "authority")


def view_named(view: str) -> "Callable[[Record], AnyView]":
    if view not in VIEWS:
        raise UsageError(f"there is no view '{view}': use one of {', '.join(VIEWS)}")
    module, function = VIEWS[view]
    drawing: Callable[[Record], AnyView] = getattr(import_module(f"{__package__}.{module}"), function)
    return drawing
