"""Finds the points of Art. 6(1) and Art. 9(2) that a text names, by citation or by name."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from qedro_core.documents.words.lists import any_of, consists_of, plain


class _Provision(NamedTuple):
    article: int
    paragraph: int
    points: str


PROVISIONS = {"legal_basis": _Provision(6, 1, "abcdef"), "art9_condition": _Provision(9, 2, "abcdefghij")}

_POINT_WORD = r"(?:lit(?:era)?|buchst(?:aben?)?|points?|letters?|lettres?|sous)\W{0,3}"
_AND = r"(?:und|u|and|et|oder|or|ou|sowie|bzw)"
_NEXT_CITATION = re.compile(r"§|\b(?:art\w*|section|regulation)\W{0,3}\d")
_POINT_OF_ARTICLE_6 = re.compile(
    r"\b(?:art\w*\W{0,3})?6\W{0,3}(?:(?:abs(?:atz)?|par(?:a\w*)?|al(?:inea)?|s|satz|uabs)\W{0,3}|1\W{0,4})*"
    rf"(?:{_POINT_WORD})?[a-f]\b\)?(?:\W{{0,3}}(?:(?:of the|du|der) )?(?:ds-?gvo|gdpr|rgpd))?"
)
_ABBREVIATION = re.compile(
    r"\b(?:i\W{0,2}v\W{0,2}m|i\. ?[ed]\.(?: ?r\b\.?)?|i\. ?s\. ?[dv]\b|e\. ?g\b|d\. ?h\b)\.?"
)
# Such as "§ 72a Abs. 1 SGB VIII", "Section 12 of the Banking Act" and "article L. 133-6 du code de la santé".
_STATUTE = re.compile(
    r"(?:§+|\b[Aa]rt(?:icle|ikel)?\.?) ?\d+[a-z]?(?:(?:,| und|-| Abs\.| Nr\.| S\.| Satz) ?\d+[a-z]?| ff?\.)* "
    r"(?:[A-Z][\wÄÖÜäöü]{0,12}[A-Z]|[A-Z]\w+(?:gesetz|gesetzbuch|ordnung))(?: [IVX]+)?\b"
    r"|\b(?:[Ss]ection|Schedule) [\d()]+(?:,? (?:Part|paragraph) \d+)*(?: of the|,)? "
    r"(?:(?:[A-Z]\w+ ){1,4}Act|DPA)(?: \d{4})?"
    r"|\b[Aa]rt(?:icle|\.) [LR]\.? ?[\d-]+ du [Cc]ode "
    r"(?:pénal|de procédure pénale|du travail|monétaire et financier)"
)
# German law gives the condition of Art. 9(2)(b) its own section.
_NATIONAL_CONDITION = re.compile(r"§ ?26 (?:abs\W{0,2}3|iii|\(3\))(?: s(?:atz)?\W{0,2}1)? bdsg")
_CLAUSE_BREAK = re.compile(rf"[;,:/+&(\n\u2013\u2014]| - |\b{_AND}\b")


@lru_cache(maxsize=1 << 14)
def points_named(key: str, text: str) -> tuple[str, ...]:
    """The letters of the points, for the key `legal_basis` or `art9_condition`.

    Names count only where nothing is cited, since a remark beside a citation may mention anything.
    """
    words = _ABBREVIATION.sub(" ; ", _denied().sub("", plain(text)))
    return tuple(sorted(_cited(PROVISIONS[key], words) or _called_by_name(key, words)))


def is_only_a_legal_basis(text: str) -> bool:
    """Whether the text is the citation of one legal basis, its name, or both, with no remark."""
    points = points_named("legal_basis", text)
    rest = re.sub(r"[-_]", " ", _POINT_OF_ARTICLE_6.sub("", plain(text))).strip(" .:()\u2013\u2014")
    return len(points) == 1 and (not rest or bool(_opening("legal_basis", points[0]).fullmatch(rest)))


@lru_cache(maxsize=1 << 14)
def cites_a_condition(text: str) -> bool:
    """Whether a text about something else cites a point of Art. 9(2)."""
    words = _ABBREVIATION.sub(" ; ", _denied().sub("", plain(text)))
    return bool(re.search(r"(?<!\d)(?:9|26)(?!\d)", words) and _cited(PROVISIONS["art9_condition"], words))


def is_only_a_citation(key: str, text: str) -> bool:
    """Whether the whole text cites or names the law, for the key `art9_condition` or `art10_basis`."""
    rest, statutes = _STATUTE.subn(" ", text)
    if key == "art10_basis":
        is_only_the_article = re.fullmatch(r"art\w*\W*10\W*(?:ds-?gvo|gdpr|rgpd)\W*", plain(text))
        return bool(statutes and not is_only_the_article) and consists_of(rest, any_of("citations", "words"))
    names = (any_of("citations", key, point).replace("-?", " ?") for point in PROVISIONS[key].points)
    known = (
        *names,
        any_of("citations", "words"),
        any_of("citations", "lead_ins"),
        any_of("citations", "legal_basis", "a"),
    )
    return bool(points_named(key, text)) and consists_of(rest, *known)


def citation(key: str, point: str) -> str:
    article, paragraph, _ = PROVISIONS[key]
    return f"Art. {article}({paragraph})({point})"


def _cited(provision: _Provision, words: str) -> set[str]:
    article, paragraph, letters = provision
    letter = rf"([{letters}])(?![a-z0-9])"
    number = rf"(?:{paragraph}|{'i' * paragraph}\b)(?!\d)"
    start = (
        rf"(?<![\w.§/-])(?<!§ )(?:art\w*\W{{0,3}})?{article}(?!\d)\W{{0,3}}"
        r"(?:(?:ds-?gvo|gdpr|rgpd)\W{1,3})?"
        rf"(?:(?:(?:abs(?:atz)?|par(?:a\w*)?|al(?:inea)?)\W{{0,3}})?{number}\W{{0,4}}"
        rf"(?:(?:s|satz|uabs|unterabs\w*)\W{{0,3}}1\W{{0,3}})?|(?={_POINT_WORD}))"
    )
    # After the first letter, a bare "a" may be an English word. It counts only where it is set off.
    set_off = rf"(?= ?(?:[).,;/(]|$|{_AND}\b|ds-?gvo|gdpr|rgpd))"
    further = rf"{_POINT_WORD}{letter}|(?:[,/+&]|\b{_AND}\b\.?) ?\(?{letter}{set_off}"
    points = {"b"} if article == 9 and _NATIONAL_CONDITION.search(words) else set()
    points.update(
        re.findall(rf"{_POINT_WORD}{letter}\W{{0,3}}(?:of|de l\W|du) ?art\w*\W{{0,3}}{article}(?!\d)", words)
    )
    rests = []
    for found in re.finditer(rf"{start}(?:{_POINT_WORD})?{letter}", words):
        points.add(found[1])
        if span := re.match(rf"\)? ?(?:[-\u2013]|bis|to) ?\(?{letter}{set_off}", words[found.end() :]):
            points.update(letters[letters.index(found[1]) : letters.index(span[1]) + 1])
        rests.append(words[found.end() :])
    # In a column for this provision, people leave the article out.
    if not points and re.match(_POINT_WORD, words):
        rests.append(words)
    for rest in rests:
        for found in re.finditer(further, _NEXT_CITATION.split(rest)[0]):
            points.add(found[1] or found[2])
    return points


def _called_by_name(key: str, words: str) -> set[str]:
    """A name must open its clause. In "no consent" or "rules for contract staff" it names no basis."""
    clauses = [
        clause.strip() for clause in _CLAUSE_BREAK.split(re.sub(r"(?<=[a-z])[-_](?=[a-z])", " ", words))
    ]
    return {point for point in PROVISIONS[key].points if any(map(_opening(key, point).match, clauses))}


@cache
def _denied() -> re.Pattern[str]:
    """An item of a list that ends in a denial, as "lit. a - unwirksam" and "consent does not apply" do."""
    return re.compile(rf"(?:^|;)[^;]*\b{any_of('doubts', 'denial')}(?: \w+)?[ .)!]*(?=;|$)")


@cache
def _opening(key: str, point: str) -> re.Pattern[str]:
    name = any_of("citations", key, point).replace("-?", " ?")
    return re.compile(rf"(?:{any_of('citations', 'lead_ins')} ?)*{name}(?![a-z])")
