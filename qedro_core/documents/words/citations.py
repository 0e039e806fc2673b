"""Finds the points of Art. 6(1) and Art. 9(2) that a text names, by citation or by name."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from qedro_core.documents.words.lists import any_of, as_words, plain


class _Provision(NamedTuple):
    article: int
    paragraph: int
    points: str


PROVISIONS = {"legal_basis": _Provision(6, 1, "abcdef"), "art9_condition": _Provision(9, 2, "abcdefghij")}

_POINT_WORD = r"(?:lit(?:era)?|buchst(?:aben?)?|points?|letters?|lettres?)\W{0,3}"
_AND = r"(?:und|and|et|oder|or|ou|sowie|bzw)"
_NEXT_CITATION = re.compile(r"§|\b(?:art\w*|section|regulation)\W{0,3}\d")
_POINT_OF_ARTICLE_6 = re.compile(
    r"\b(?:art\w*\W{0,3})?6\W{0,3}(?:(?:abs(?:atz)?|para\w*|al(?:inea)?|s|satz|uabs)\W{0,3}|1\W{0,4})*"
    rf"(?:{_POINT_WORD})?[a-f]\b\)?(?:\W{{0,3}}(?:(?:of the|du|der) )?(?:ds-?gvo|gdpr|rgpd))?"
)
_CLAUSE_BREAK = re.compile(rf"[;,:/+&(\n\u2013\u2014]| - |\b{_AND}\b")


@lru_cache(maxsize=1 << 14)
def points_named(key: str, text: str) -> tuple[str, ...]:
    """The letters of the points, for the key `legal_basis` or `art9_condition`.

    Names count only where nothing is cited, since a remark beside a citation may mention anything.
    """
    words = plain(text)
    return tuple(sorted(_cited(PROVISIONS[key], words) or _called_by_name(key, words)))


def is_only_a_legal_basis(text: str) -> bool:
    """Whether the text is the citation of one legal basis, its name, or both, with no remark."""
    points = points_named("legal_basis", text)
    rest = re.sub(r"[-_]", " ", _POINT_OF_ARTICLE_6.sub("", plain(text))).strip(" .:()\u2013\u2014")
    return len(points) == 1 and (not rest or bool(_opening("legal_basis", points[0]).fullmatch(rest)))


def cites_article_9(text: str) -> bool:
    words = plain(text)
    return bool(re.search(r"(?<!\d)9(?!\d)", words) and _cited(PROVISIONS["art9_condition"], words))


def citation(key: str, point: str) -> str:
    article, paragraph, _ = PROVISIONS[key]
    return f"Art. {article}({paragraph})({point})"


def _cited(provision: _Provision, words: str) -> set[str]:
    article, paragraph, letters = provision
    letter = rf"(?!i\W{{0,2}}v\W{{0,2}}m)([{letters}])(?![a-z0-9])"
    number = rf"(?:{paragraph}|{'i' * paragraph}\b)(?!\d)"
    start = (
        rf"(?<![\w.§/-])(?<!§ )(?:art\w*\W{{0,3}})?{article}(?!\d)\W{{0,3}}"
        r"(?:(?:ds-?gvo|gdpr|rgpd)\W{1,3})?"
        rf"(?:(?:(?:abs(?:atz)?|para\w*|al(?:inea)?)\W{{0,3}})?{number}\W{{0,4}}"
        rf"(?:(?:s|satz|uabs|unterabs\w*)\W{{0,3}}1\W{{0,3}})?|(?={_POINT_WORD}))"
    )
    # After the first letter, a bare "a" may be an English word. It counts only where it is set off.
    set_off = rf"(?= ?(?:[).,;/(]|$|{_AND}\b|ds-?gvo|gdpr|rgpd))"
    further = rf"{_POINT_WORD}{letter}|(?:[,/+&]|\b{_AND}\b) ?\(?{letter}{set_off}"
    points = set(
        re.findall(rf"{_POINT_WORD}{letter}\W{{0,3}}(?:of|de l\W|du) ?art\w*\W{{0,3}}{article}(?!\d)", words)
    )
    rests = []
    for found in re.finditer(rf"{start}(?:{_POINT_WORD})?{letter}", words):
        if not _denial().match(words, found.end()):
            points.add(found[1])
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
    clauses = [
        clause
        for clause, following in zip(clauses, [*clauses[1:], ""], strict=True)
        if not _denial().fullmatch(following.rstrip(").!"))
    ]
    return {
        point
        for point in PROVISIONS[key].points
        for clause in clauses
        if (found := _opening(key, point).match(clause))
        and not as_words("citations", "withdrawn").search(clause, found.end())
    }


@cache
def _denial() -> re.Pattern[str]:
    """A denial right after a citation, as in "lit. a - unwirksam". A remark such as "no fees" is none."""
    word = any_of("citations", "withdrawn")
    what = r"(?: (?:appl|valid|obtained|given|available|vor|anwendbar|einschlaegig|eingeholt|vorhanden)\w*)?"
    return re.compile(rf"\W*(?:{any_of('citations', 'fillers')}\W+)*{word}{what}(?= ?(?:$|[^\w\s-]))")


@cache
def _opening(key: str, point: str) -> re.Pattern[str]:
    name = any_of("citations", key, point).replace("-?", " ?")
    return re.compile(rf"(?:{any_of('citations', 'lead_ins')} ?)*{name}(?![a-z])")
