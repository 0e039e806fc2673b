"""Finds what is surely a password in any text, even in a sentence that a person wrote.

`identity.mask` is for names and addresses. It hides these, and also what only may be a secret,
such as `?key=TOM-12`.
"""

import re
from functools import lru_cache

MASK = "***"
SECRET_KEY = r"[\w.-]{0,40}?(?:password|passwd|pwd|secret|token|credential|signature|sig|(?:api|access|account|private|secret)[_-]?key)"  # noqa: E501

_SHORTEST_SECRET = 6  # "has_secret: false" is none.
_SCHEME = r"(?:bearer|basic|token|digest) +"
_KEY = r"(?:secret|(?:api|access|account|private|secret)[_-]?key)"
_PLACEHOLDER = r"\*+|\$\{\w+\}|\$(?-i:[A-Z_]+)|<[\w -]+>|true|false"
_NO_PLACEHOLDER = rf"""(?!["']?(?:{_PLACEHOLDER})(?:[\s@&;,/"'\]}}\\]|$))"""
_VALUE = r"""(?:"[^"\n]+"|'[^'\n]+'|\{[^}\n]+\}|(?:[^\s&;"'\\]|\\[^"\s])+)"""
_PASSWORDS = [
    rf"(?P<kept>{before}){_NO_PLACEHOLDER}{secret}"
    for before, secret in (
        # A password may hold "@" or "/", so it runs to the last "@". A port is no password.
        (r'://[^/\s:@\["]{0,256}:(?!\d+(?:[/?#;,)"\s]|$))', r'[^\s"]{1,2048}(?=@)'),
        (r"oracle:\w{1,9}:[\w$#]{1,128}/", r'[^\s"]{1,2048}(?=@)'),
        (r"""(?:password|passwd|pwd)(?: ?= ?(?=["'])|=)""", _VALUE),
        (rf"{_KEY}=(?=[^\s/]{{{_SHORTEST_SECRET}}})", _VALUE),
        # Outside a query or a variable's name, token=ethereum is a partition.
        (r"(?:[?&;](?:\w{0,40}token|sig|x-amz-signature)|(?-i:_TOKEN))=", _VALUE),
        (r'(?:password|passwd|pwd|client_?secret)"\s*:\s*"', r'(?:[^"\\\n]|\\.){6,}'),
        (rf"""authorization["']? *[:=] *["']?{_SCHEME}""", r"[\w.~+/=-]{6,}"),
        (r"\bbearer +", r"(?=[\w.~+/-]{0,256}\d)[\w.~+/=-]{16,}"),
    )
]
# Each of the patterns needs one of these characters, and most names have none.
_MAY_HOLD_A_PASSWORD = re.compile('[@=" ]').search


def without_passwords(text: str) -> str:
    for password in _PASSWORDS if _MAY_HOLD_A_PASSWORD(text) else ():
        text = re.sub(password, rf"\g<kept>{MASK}", text, flags=re.IGNORECASE | re.ASCII)
    return text


@lru_cache(maxsize=1 << 10)
def names_a_secret(key: str) -> bool:
    return bool(re.fullmatch(SECRET_KEY, key, flags=re.IGNORECASE))


def is_secret(key: str, value: str) -> bool:
    """Whether the key of a tag or of a member says that its value is a secret."""
    if key.lower().endswith("authorization"):
        return bool(re.match(rf"\s*{_SCHEME}\S", value, re.IGNORECASE))
    return len(value) >= _SHORTEST_SECRET and names_a_secret(key)
