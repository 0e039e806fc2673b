"""Reads the names of recipients and systems as people write them, such as "Ortelix GmbH (AV)"."""

import re
from functools import lru_cache

from qedro_core.documents.words.doubts import reason_to_ask, without_what_is_denied
from qedro_core.documents.words.lists import any_of, as_words, letters_only, listed, plain, spaced

_BRACKET = re.compile(r"\(([^()]*)\)")


def role_in_brackets(text: str) -> str | None:
    return next(filter(None, map(role_called, _BRACKET.findall(text))), None)


def between_commas(text: str) -> list[str]:
    """The comma of "Nimbus, Inc." or in a bracket separates nothing."""
    comma = rf"(?i),(?![^()]{{0,200}}\))(?! ?{any_of('names', 'legal_forms')}(?!\w))"
    return [piece.strip() for piece in re.split(comma, text) if piece.strip()]


def may_list_several(text: str) -> bool:
    """In "Ortelix GmbH, Berlin" what follows the one company is more likely its address."""
    first, *others = [bool(stem_and_legal_form(piece)[1]) for piece in between_commas(text)] or [False]
    return bool(others) and (any(others) or not first)


def names_nothing(text: str) -> bool:
    """Whether the text is doubtful, or points to another row, as "s. o." and "wie Rechnung" do."""
    return bool(reason_to_ask("recipients", text) or re.match(rf"{any_of('names', 'like')} ", plain(text)))


def role_called(text: str) -> str | None:
    """The role of a recipient, if the whole text names one."""
    return next((role for role in listed("roles") if re.fullmatch(any_of("roles", role), spaced(text))), None)


@lru_cache(maxsize=1 << 14)
def name_key(text: str) -> str:
    """What two texts must share to be one name. A bracket that only gives a role is no part of a name."""
    without_role = _BRACKET.sub(lambda found: "" if role_called(found[1]) else found[0], text)
    # "C&A" is not "CA".
    key = "&".join(map(letters_only, re.split("[&+]", without_role)))
    return key if key.strip("&") else letters_only(text) or text


@lru_cache(maxsize=1 << 14)
def likely_name(text: str) -> str:
    """A guess at the name in a text: without its brackets, its role and the words that lead into it."""
    words = _BRACKET.sub(" ", text).split()
    while words[1:] and re.fullmatch(any_of("names", "lead_ins"), plain(words[0])):
        del words[0]
    starts_a_role = (
        rf"{any_of('names', 'as')} (?:{'|'.join(any_of('roles', own) for own in listed('roles'))})\b"
    )
    end = next(
        (place for place in range(1, len(words)) if re.match(starts_a_role, spaced(" ".join(words[place:])))),
        None,
    )
    return " ".join(words[:end]).replace(" ,", ",").strip(" ,;:-\u2013\u2014") or text


@lru_cache(maxsize=1 << 14)
def stem_and_legal_form(text: str) -> tuple[str, str]:
    """Of its likely name. Texts with one stem may mean one company, unless their legal forms differ."""
    name = plain(likely_name(text))
    found = re.search(rf"(?<=\w),? ({any_of('names', 'legal_forms')})\.?$", name)
    stem = letters_only(name[: found.start()] if found else name)
    return stem or name, letters_only(found[1]) if found else ""


@lru_cache(maxsize=1 << 14)
def role_hinted_in(text: str) -> str | None:
    """None also where the text hints at several, as it may then list several recipients."""
    words = without_what_is_denied(text)
    roles = {role for role in listed("roles") if as_words("roles", role).search(words)}
    roles |= {"processor"} if as_words("names", "of_a_processor").search(words) else set()
    if "internal" in roles and not _names_only_internal_ones(text):
        return None
    if roles != {"internal"} and may_list_several(text):
        return None
    # "Dritte" or "third parties" is a kind of recipient as often as it is a role.
    is_said = roles != {"third party"} or role_in_brackets(text)
    return roles.pop() if len(roles) == 1 and is_said else None


def _names_only_internal_ones(text: str) -> bool:
    is_labelled = role_called(text.partition(":")[0]) or role_in_brackets(text)
    return bool(is_labelled) and ";" not in text and "extern" not in plain(text)


def party_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", plain(text))


def has_name(text: str, name: str) -> bool:
    """Whether the words of the name stand in the text, one after the other."""
    words = party_words(name)
    pattern = r"[\W_]*".join(map(re.escape, words))
    return bool(words and re.search(rf"(?<![^\W_]){pattern}(?![^\W_])", plain(text)))
