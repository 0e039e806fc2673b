"""Builds the preview from two manifests and one config."""

from pathlib import Path
from typing import get_args

from qedro_dbt.manifests import read_manifest
from qedro_dbt.preview.changes import Code, changes_between
from qedro_dbt.preview.naming import named_as_in, namespace_of
from qedro_dbt.preview.report import Preview
from qedro_dbt.preview.versions import version_of
from qedro_dbt.trial import config_for


def build_preview(base_location: Path, head_location: Path, config: str | None) -> Preview:
    base, head = read_manifest(base_location), read_manifest(head_location)
    namespace, chosen = namespace_of(base if base.project else head), config_for(config, head.project)
    before = version_of(base, base.nodes, namespace, chosen)
    after = version_of(head, named_as_in(base, head), namespace, chosen)
    order = get_args(Code)
    return Preview(
        changes=sorted(
            changes_between(before, after), key=lambda found: (order.index(found.code), found.subject)
        ),
        nodes=len(head.activities),
        namespace=namespace,
        approvals_checked=after.entries is not None,
        unused_rules=sorted(before.unused_rules & after.unused_rules),
    )
