"""The JSON schemas, generated from the models. `make schemas` writes them."""

import json
import sys
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from qedro_core.documents.config_shape import activities_shape, config_shape
from qedro_core.documents.registers.register import register_shape
from qedro_core.documents.vocabulary import VOCABULARY, load_vocabulary
from qedro_core.model.json_members import not_in_json
from qedro_core.plugins import plugins
from qedro_core.reports.deployer import DeployerView
from qedro_core.reports.diff.comparison import Comparison
from qedro_core.reports.dpia import DpiaView
from qedro_core.reports.erasure.reach import Reach
from qedro_core.reports.events import Events
from qedro_core.reports.inbox import Inbox
from qedro_core.reports.jobs_view import JobsView
from qedro_core.reports.lookup.access_sheet import AccessSheet
from qedro_core.reports.lookup.breach_sheet import BreachSheet
from qedro_core.reports.provenance.chain import Chain
from qedro_core.reports.purposes.copy_contents import AuthorityCopy
from qedro_core.reports.purposes.view import PurposesView
from qedro_core.reports.quality.quality import Quality
from qedro_core.reports.recipients.view import RecipientsView
from qedro_core.reports.register_reading import RegisterReading
from qedro_core.reports.register_update import RegisterUpdate
from qedro_core.reports.retention.view import RetentionView
from qedro_core.reports.status.view import StatusView
from qedro_core.reports.suggest import Suggestions
from qedro_core.reports.verification.result import Verification

_REPORTS: dict[str, type[Struct]] = {
    "events": Events,
    "record": JobsView,
    "purposes": PurposesView,
    "authority": AuthorityCopy,
    "register-reading": RegisterReading,
    "register-update": RegisterUpdate,
    "deployer": DeployerView,
    "quality": Quality,
    "provenance": Chain,
    "erasure": Reach,
    "diff": Comparison,
    "suggest": Suggestions,
    "inbox": Inbox,
    "breach": BreachSheet,
    "access": AccessSheet,
    "recipients": RecipientsView,
    "dpia": DpiaView,
    "status": StatusView,
    "retention": RetentionView,
    "verify": Verification,
}


def schemas() -> dict[str, str]:
    """Each file's name and text."""
    vocabulary = load_vocabulary(None)
    catalogs = [adapter.type for adapter in plugins().collected("qedro_catalog_adapters")]
    shapes = {
        "config": config_shape(vocabulary, catalogs),
        "vocabulary": VOCABULARY,
        "activities": activities_shape(vocabulary),
        "register": register_shape(vocabulary),
    }
    found = {name: _stable(msgspec.json.schema(_as_in_json(report))) for name, report in _REPORTS.items()}
    found |= {name: shape.schema() for name, shape in shapes.items()}
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(dialect | schema, indent=2) + "\n" for name, schema in found.items()
    }


def _as_in_json(report: type[Struct]) -> type[Struct]:
    members = (member for member in msgspec.structs.fields(report) if member.name not in not_in_json(report))
    return msgspec.defstruct(
        report.__name__,
        [
            (member.name, member.type) if member.required else (member.name, member.type, member.default)
            for member in members
        ],
        kw_only=True,
    )


def _stable(schema: dict[str, Any]) -> dict[str, Any]:
    """Without defaults and descriptions, which vary with the version of Qedro and of Python."""
    for definition in schema["$defs"].values():
        definition.pop("description", None)
        for member in definition.get("properties", {}).values():
            member.pop("default", None)
    return schema


if __name__ == "__main__":
    for file_name, text in schemas().items():
        Path(sys.argv[1], file_name).write_text(text)
