"""Writes the updated copy of a register."""

from qedro_core.errors import UsageError
from qedro_core.model.paths import AnyPath, identity_of, is_within
from qedro_core.record.record import Record
from qedro_core.reports.base import Header
from qedro_core.reports.context import Context
from qedro_core.reports.register_update import RegisterUpdate
from qedro_core.stored.register_copy.copying import updated_copy
from qedro_core.stored.writing import check_name_is_free, write_new_file


def check_target(path: AnyPath, out: AnyPath) -> None:
    check_name_is_free(out)
    if out.suffix.lower() != path.suffix.lower():
        raise UsageError(f"the copy has the format of {path}, so {out} must end in '{path.suffix}' too")


def write_updated_copy(
    record: Record, context: Context, path: AnyPath, out: AnyPath | None
) -> RegisterUpdate:
    settings = record.review.settings
    register = next((own for own in settings.registers if identity_of(own.path) == identity_of(path)), None)
    if register is None:
        known = ", ".join(str(own.path) for own in settings.registers) or "none"
        raise UsageError(f"{path} is not a register of this record, which has: {known}")
    if out and settings.reviews and is_within(out, settings.reviews.folder):
        raise UsageError(
            f"{out} would be taken for a returned workbook: write it outside the folder of reviews"
        )
    copy = updated_copy(record, register)
    if out and copy.content is not None:
        write_new_file(out, copy.content)
    return RegisterUpdate(
        qedro=Header(projection="register-update"),
        file=str(path),
        copy=str(out) if out and copy.content is not None else None,
        why_no_copy=copy.why_none.text if copy.why_none else None,
        changes=tuple(copy.changes),
        context=context,
    )
