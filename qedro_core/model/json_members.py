"""Which members of a report are in its JSON.

A report lists under `NOT_IN_JSON` those that serve only to draw it, such as its sentences before they are
put into a language.
"""

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace


def not_in_json(report: object) -> tuple[str, ...]:
    return getattr(report, "NOT_IN_JSON", ())


def json_bytes(report: object) -> bytes:
    left_out = dict.fromkeys(not_in_json(report), UNSET)
    return msgspec.json.encode(replace(report, **left_out) if isinstance(report, Struct) else report)
