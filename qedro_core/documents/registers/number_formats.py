"""Shows a cell's value as its number format does in Excel, so that 10 with `0 "years"` is "10 years".

A workbook does not say which signs its reader's Excel shows. So the point is always the decimal sign, and
thousands are not set apart, since "1,095" is about one in German.
"""

import re
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from operator import eq, ge, gt, le, lt, ne

_SECTION = re.compile(r'(?:^|;)((?:"[^"]*"|\\.|[^;])*)')
_CONDITION = re.compile(r"\[(<>|<=|>=|=|<|>)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"=": eq, "<>": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
# Quoted text, an escaped sign, a currency, a colour or a condition, padding, and any other sign.
_PIECE = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|\[[^]]*\]|[_*].|((?i:general)|.)')
_DIGITS = "0#?"
_ELAPSED = re.compile(r"(?i)\[([hms])+\](?::[ms]+)*")
_IN_A_DAY = {"h": 24, "m": 1440, "s": 86_400}


def as_shown(value: object, number_format: str) -> str:
    if isinstance(value, date):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, timedelta):
        value = value / timedelta(days=1)
    # A length of time counts days, and its format shows it in hours, minutes or seconds.
    if isinstance(value, int | float) and (elapsed := _ELAPSED.search(number_format)):
        value = round(value * _IN_A_DAY[elapsed[1].lower()], 6)
        number_format = number_format.replace(elapsed[0], "General")
    sections = _SECTION.findall(number_format or "General")
    if isinstance(value, str):
        for_text = _pieces(sections[-1])
        if ("@", True) not in for_text:
            return value
        return "".join(value if piece == ("@", True) else piece[0] for piece in for_text)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    section, shows_minus = _section_for(value, sections)
    return "-" * shows_minus + _filled(Decimal(f"{abs(value):.15g}"), _pieces(section))


def is_length_of_time(number_format: str) -> bool:
    return bool(_ELAPSED.search(number_format))


def _section_for(number: float, sections: list[str]) -> tuple[str, bool]:
    """Without conditions, the sections are for positive numbers, negative ones and zero."""
    if not _CONDITION.search(sections[0]):
        place = 1 if number < 0 else 2 if number == 0 else 0
        return (sections[place], False) if place < len(sections) and place else (sections[0], number < 0)
    fitting = (
        section
        for section in sections
        if not (found := _CONDITION.search(section)) or _COMPARISONS[found[1]](number, float(found[2]))
    )
    return next(fitting, "General"), number < 0


def _pieces(section: str) -> list[tuple[str, bool]]:
    """Each with whether it may stand for something else than itself."""
    return [("".join(groups), bool(groups[-1])) for groups in _PIECE.findall(section)]


def _filled(number: Decimal, pieces: list[tuple[str, bool]]) -> str:
    code = "".join(text for text, is_code in pieces if is_code)
    if re.search(r"(?i)general|@|e[+-]|/", code) or (code.strip() and not re.search(f"[{_DIGITS}]", code)):
        # A fraction, an exponent or the like is shown as a plain number, in the place of its first sign.
        first = next(place for place, (text, is_code) in enumerate(pieces) if is_code and text.strip())
        before, after = (
            "".join(text for text, is_code in own if not is_code or text == " ")
            for own in (pieces[:first], pieces[first:])
        )
        return " ".join(f"{before}{number:f}{after}".split())
    before, _, after = code.partition(".")
    decimals = re.sub(f"[^{_DIGITS}]", "", after)
    with localcontext(rounding=ROUND_HALF_UP):
        shown = f"{number * 100 ** code.count('%'):.{len(decimals)}f}"
    whole, _, fraction = shown.partition(".")
    whole = whole.lstrip("0").zfill(before.count("0"))
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    # One place for each digit, and the first takes those that are left over.
    places = sum(map(before.count, _DIGITS))
    digits = [whole[: 1 - places or None], *whole.rjust(places)[1 - places :][: places - 1]] if places else []
    digits += fraction.ljust(len(decimals))
    return "".join(
        text if not is_code or text not in f"{_DIGITS}," else "" if text == "," else digits.pop(0).strip()
        for text, is_code in pieces
        if text
    )
