"""Tells an answer from a placeholder, and recognises the answer "there is none"."""

import re
from functools import lru_cache

from qedro_core.documents.words.lists import any_of, as_words, plain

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
def is_placeholder(text: str) -> bool:
    """Whether the text only says that nobody has answered yet."""
    words = plain(text[:_LONGEST_PLACEHOLDER])
    whole = re.compile(any_of("answers", "placeholder")).fullmatch
    # It may be written as an identifier, such as NOT_SET, or have a remark after it.
    forms = {
        words,
        words.strip(".!?()[]\"' "),
        re.sub(r"[-_]", " ", words),
        re.sub(r"(?<=\w)\W* \(.*\)$", "", words),
    }
    rest, templates = re.subn(any_of("answers", "templates"), " ", words)
    return bool(
        any(map(whole, forms))
        or (templates and len(rest.split()) <= _MOST_WORDS_AROUND_A_TEMPLATE)
        or any(
            re.search(any_of("answers", "unfinished"), form) for form in (words, re.sub(r"[-_]", " ", words))
        )
        # In lower case it may be a word of its own, as in "todo list sync".
        or re.search(r"(?<![\w-])TODO(?![\w-])", text)
    )


@lru_cache(maxsize=1 << 14)
def says_none(text: str) -> bool:
    """Whether the text says that there is none.

    A remark may follow, as in "Keiner (EU)", but no exception.
    """
    start = re.match(
        rf"{any_of('answers', 'none')}(?: ?\b{any_of('answers', 'none_of_what')}\b|[ /'](?=\w))*"
        r"\s*(?:$|[.,;:(!\u2013\u2014]|- )",
        plain(text),
    )
    return bool(start) and not (is_placeholder(text) or as_words("answers", "exceptions").search(plain(text)))


def begins_with_a_denial(text: str) -> bool:
    """Whether it starts as "none" does, whatever follows."""
    return bool(as_words("answers", "none").match(plain(text)))


def says_yes(text: str) -> bool:
    return bool(as_words("answers", "yes").fullmatch(plain(text).rstrip(".!")))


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


def points_elsewhere(text: str) -> bool:
    """Whether the text refers to another cell or person, as "see above" does."""
    return _is_one_of("elsewhere", plain(text))


def _is_one_of(kind: str, words: str) -> bool:
    return bool(re.fullmatch(any_of("answers", kind), words.rstrip(".!")))


def is_answer(text: str) -> bool:
    """For a field that "none" cannot answer, such as a purpose or the controller's name."""
    return not (is_placeholder(text) or (says_none(text) and not re.match(r"\w+[.,] ?\w", text)))


@lru_cache(maxsize=1 << 14)
def is_purpose(text: str) -> bool:
    """Programs write purposes too, and print a missing value or leave a template as it is."""
    rest, templates = _TEMPLATE.subn(" ", text[:_LONGEST_PLACEHOLDER])
    is_template = templates and len(rest.split()) <= _MOST_WORDS_AROUND_A_TEMPLATE
    is_no_text = all(map(_NO_TEXT, _ITEMS_OF_A_LIST(text[:_LONGEST_PLACEHOLDER])))
    return is_answer(text) and not (is_template or is_no_text)


def is_denied(text: str) -> bool:
    return bool(as_words("answers", "denials").search(plain(text)))


def holds_contact(text: str) -> bool:
    """Whether the text has an e-mail address, a web address, a telephone number or a postal address."""
    return bool(re.search(any_of("answers", "contact"), plain(text)))
