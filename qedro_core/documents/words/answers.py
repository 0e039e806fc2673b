"""Tells an answer from a placeholder, and recognises the answers "yes" and "there is none"."""

import re
from functools import cache, lru_cache

from qedro_core.documents.words.countries import without_countries
from qedro_core.documents.words.lists import any_of, as_words, clauses, listed, plain, spaced, unpunctuated
from qedro_core.documents.words.places import is_in_the_eea

_MAY_BE_NONE = ("transfers", "recipients", "special_category", "others")
_LONGEST_PLACEHOLDER = 2000
_MOST_WORDS_AROUND_A_TEMPLATE = 5
# What programs print for a value that is no text: a flag, a missing value, or an object.
_NO_TEXT = re.compile(
    r"[-+.]?(?:\w+\.)*(?:true|false|yes|on|off|na[nt]?|null|nil|none|undefined|inf(?:inity)?)"
    r"|\\N|#\w+(?:/0)?[!?]|<.* (?:at 0x\w+|'[\w.]+')>",
    re.IGNORECASE,
).fullmatch
_ITEMS_OF_A_LIST = re.compile(r"<.*>|[^\s,'\"`()\[\]{}]+").findall
# A name in or behind any of the signs with which template languages mark a variable. No purpose needs these.
_TEMPLATE = re.compile(
    r"\{+[^}]*\}*|\}|<[%#?]|<+ ?[^\W\d][\w.: -]*>|\[\[|\(\(|\$+[(\[A-Za-z_]\S*|(?<![\d%])%[(A-Za-z_]\S*"
    r"|(?<!\w)@[\w.]+[(@]\S*|@@\w+|(?<![^\W_])__[^\W_]\w*__|#[\w.]+#|![A-Z_]+!"
)


@lru_cache(maxsize=1 << 14)
def is_blank(text: str) -> bool:
    """Whether the text only says that nobody has answered yet."""
    lists = "|".join(any_of("answers", kind) for kind in ("placeholder", "unfinished", "templates"))
    whole, words = re.compile(lists).fullmatch, plain(text)
    forms = _spellings(words)
    return len(text) <= _LONGEST_PLACEHOLDER and (any(map(whole, forms)) or all(map(whole, clauses(words))))


@lru_cache(maxsize=1 << 14)
def has_placeholder(text: str) -> bool:
    """Whether the text is blank, or says somewhere that it is unfinished."""
    words = plain(text[:_LONGEST_PLACEHOLDER])
    rest, templates = re.subn(any_of("answers", "templates"), " ", words)
    forms = _spellings(words)
    return bool(
        is_blank(re.sub(r"(?<=\w)\W* \(.*\)$", "", words))
        or (templates and len(rest.split()) <= _MOST_WORDS_AROUND_A_TEMPLATE)
        or any(
            _is_one_of("prompts", form) or re.search(any_of("answers", "unfinished"), form) for form in forms
        )
        # In lower case it may be a word of its own, as in "todo list sync".
        or re.search(r"(?<![\w-])TODO(?![\w-])", text)
    )


def _spellings(words: str) -> tuple[str, ...]:
    """A placeholder may stand in brackets, or be written as an identifier such as NOT_SET."""
    return words, words.strip(".!?()[]\"' "), spaced(words)


@cache
def _denial(*keys: str) -> re.Pattern[str]:
    word = "|".join(any_of("none", key) for key in ("linking", *keys))
    return re.compile(
        rf"(?:(?:{word}) ){{0,12}}{any_of('none', 'negation')}(?:(?: |(?<='))(?:{word})){{0,12}}"
    )


@lru_cache(maxsize=1 << 14)
def says_none(text: str, key: str = "") -> bool:
    """Whether the whole text says that there is none of the field `key`.

    After the first denial may come further ones, or a place in the EEA, as in "Keiner (EU)".
    """
    denies = _denial(key if key in listed("none") else "others").fullmatch
    first, *remarks = clauses(text) or [""]
    return (
        bool(denies(unpunctuated(plain(first))))
        and all(denies(without_countries(remark)) or is_in_the_eea(remark) for remark in remarks)
        and not (is_blank(text) or as_words("none", "ambiguous").fullmatch(plain(first)))
    )


def says_none_of_anything(text: str) -> bool:
    return any(says_none(text, key) for key in _MAY_BE_NONE)


def opens_with_a_denial(text: str) -> bool:
    """Whether its first clause says "none" of anything, whatever follows."""
    first = unpunctuated(plain("".join(clauses(text)[:1])))
    return bool(_denial(*_MAY_BE_NONE).fullmatch(first))


def says_yes(text: str) -> bool:
    return _is_one_of("yes", plain(text))


def says_it_is_right(text: str) -> bool:
    """Whether the text only agrees, as "yes", "OK" and "unchanged" do."""
    clauses = (clause.strip() for clause in re.split(r"[,;!]|\. |\.$| - ", plain(text)))
    said = [clause for clause in clauses if clause and not _is_one_of("thanks", clause)]
    return _is_one_of("agreement", plain(text)) or (
        bool(said) and all(says_yes(clause) or _is_one_of("agreement", clause) for clause in said)
    )


def only_objects(text: str) -> bool:
    """Whether the text says that a value is wrong, and not what is right."""
    return _is_one_of("objections", plain(text))


def is_no_whole_value(text: str) -> bool:
    """For a correction. "No" may mean that none is needed, and "also ..." leaves out what stays."""
    return _is_one_of("partial_corrections", plain(text))


def adds_nothing(text: str) -> bool:
    """Whether the text is a dash or "not applicable", and not such a placeholder as "TBD"."""
    return _is_one_of("nothing_more", plain(text))


def points_elsewhere(text: str) -> bool:
    """Whether the text refers to another cell or person, as "see above" does."""
    return _is_one_of("elsewhere", plain(text))


def _is_one_of(kind: str, words: str) -> bool:
    return bool(re.fullmatch(any_of("answers", kind), words.rstrip(".!")))


def is_answer(text: str) -> bool:
    """For a name, which neither "none" nor an unfinished text can give."""
    return not (has_placeholder(text) or (opens_with_a_denial(text) and not re.match(r"\w+[.,] ?\w", text)))


@lru_cache(maxsize=1 << 14)
def is_purpose(text: str) -> bool:
    """Programs write purposes too, and print a missing value or leave a template as it is."""
    rest, templates = _TEMPLATE.subn(" ", text[:_LONGEST_PLACEHOLDER])
    is_template = templates and len(rest.split()) <= _MOST_WORDS_AROUND_A_TEMPLATE
    is_no_text = all(map(_NO_TEXT, _ITEMS_OF_A_LIST(text[:_LONGEST_PLACEHOLDER])))
    return is_answer(text) and not (is_template or is_no_text)


def holds_contact(text: str) -> bool:
    """Whether the text has an e-mail address, a web address, a telephone number or a postal address."""
    return bool(re.search(any_of("answers", "contact"), plain(text)))
