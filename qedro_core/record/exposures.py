"""Places that use a dataset and send no lineage, such as dbt's exposures. Some are recipients."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from qedro_core.documents.exposures import WrittenExposure, read_exposure
from qedro_core.evidence.history import History
from qedro_core.model.facts import Exposure
from qedro_core.model.findings import Finding
from qedro_core.model.identity import Name
from qedro_core.record.as_json.activities import Activity
from qedro_core.record.findings import EXPOSURE_UNCLEAR
from qedro_core.record.holders import Holder
from qedro_core.wording import some, translatable


def exposures_of(history: History, *, all_history: bool = False) -> dict[Name, tuple[WrittenExposure, ...]]:
    found: dict[Name, set[Exposure]] = defaultdict(set)
    for used in history.all_run_datasets() if all_history else history.run_datasets_in_window():
        for dataset, facets in used.facets.items():
            if facets.current and (exposures := facets.of(Exposure)):
                found[dataset].update(exposures)
    return {dataset: tuple(map(read_exposure, _most_telling(own))) for dataset, own in found.items()}


def _most_telling(exposures: set[Exposure]) -> list[Exposure]:
    """One producer may send only the name of an exposure that another describes."""
    described = {exposure.name for exposure in exposures if exposure != Exposure(exposure.name)}
    kept = (
        exposure
        for exposure in exposures
        if exposure != Exposure(exposure.name) or exposure.name not in described
    )
    return sorted(kept, key=repr)


def exposure_findings(
    exposures: Mapping[str, tuple[WrittenExposure, ...]],
    holders: Mapping[str, Holder],
    activities: Iterable[Activity],
) -> Iterator[Finding]:
    written = {dataset for activity in activities for dataset in activity.writes} if exposures else set()
    unclear: dict[tuple[str, str, str], dict[str, None]] = defaultdict(dict)
    for dataset, own in sorted(exposures.items()):
        for exposed in own:
            if exposed.fault:
                what = translatable("The meta of the exposure {name} cannot be read: {fault}.")
                fix = translatable("Write it as a recipient or a transfer is written in the config.")
                yield EXPOSURE_UNCLEAR.about(
                    "exposure", exposed.name, what.filled(name=exposed.name, fault=exposed.fault), fix=fix
                )
            elif (
                not exposed.statements.of("recipients")
                and dataset in holders
                and holders[dataset].is_personal
            ):
                unclear[exposed.name, exposed.residency or "", "unnamed"][dataset] = None
            elif exposed.statements.lists_some("recipients") and dataset not in written:
                unclear[exposed.name, "", "unwritten"][dataset] = None
    for (name, residency, why), datasets in sorted(unclear.items()):
        what, advice = (
            translatable("The exposure {name} uses personal data in {datasets}, and names no recipient."),
            None,
        )
        if residency:
            what = translatable(
                "The exposure {name} keeps personal data from {datasets} in '{residency}', "
                "and names no recipient.",
                residency=residency,
            )
        if why == "unwritten":
            what = translatable(
                "The exposure {name} names a recipient for {datasets}, which no activity writes."
            )
            advice = translatable("Add the recipient to the entry that it belongs to.")
        yield EXPOSURE_UNCLEAR.about(
            "exposure", name, what.filled(name=name, datasets=some(datasets)), fix=advice
        )
