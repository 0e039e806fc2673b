"""The names of jobs and datasets, and the masking of credentials in them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from qedro_core.model.passwords import MASK, SECRET_KEY, without_passwords

_PARTITION = r"\w{0,40}(?:token|signature|sig)=[\w.-]{1,24}/"
# name:v1@stage is a version, and no password.
_USER_AND_PASSWORD = r"(?P<kept>^(?!jdbc:)[\w.%+-]{1,256}:)(?!//|(?:v|\d+\.)\d[\d.]*@[\w-]+$)[^\s/]{1,2048}"
_SECRET_IN_AN_ADDRESS = rf"{_USER_AND_PASSWORD}(?=@[a-z][\w.-]*(?:[:/(]|$))"
_SECRETS = (
    # A password may hold "@" or "/", so it runs to the last "@". A port and a path are no password.
    r"(?P<kept>://[^/\s:]{0,256}:)(?!\d+(?:[/?;,\s]|$))(?! )[^\n]{1,2048}(?=@)",
    # A database's address has no "@" in its path, so there only the usual port is taken for a port.
    r"(?P<kept>(?:sql|postgres|mariadb|oracle|redshift|mongodb|sqlserver)(?:\+\w+)?://[^/\s:@]{1,256}:)"
    r"(?!(?:5432|3306|1433|1521|5439|27017)/)\d+/[^\s?;]{0,2048}(?=@)",
    r"(?P<kept>^jdbc:(?!oracle:)\w{1,32}:[\w.%+-]{1,256}:)(?!//)[^\s/]{1,2048}(?=@)",
    # Without a scheme, only a port or an IP address shows that etl:invoices@prod is more than a name.
    rf"{_USER_AND_PASSWORD}(?=@(?:tcp\(|[a-z][\w.-]*:\d+(?:/|$)|\d+(?:\.\d+){{3}}(?:[:/]|$)))",
    # Only on the web is a lone user a token: abfss://container@account names a container.
    r"(?P<kept>https?://)[^/\s:@]{1,2048}(?=@)",
    r"(?P<kept>oracle:\w{1,9}:[\w$#]{1,128}/)[^\s]{1,2048}(?=@)",
    # In a path, key=value is a partition: /token=eth/ is no secret.
    r"(?P<kept>/(?:password|passwd|pwd|secret)=)[^/&;\s]+",
    r"(?P<kept>[?&;](?:pass|key|auth|code)=)[^&;\s]+",
    rf"""(?P<kept>(?<![\w./-])(?!^{_PARTITION}){SECRET_KEY}\s?=\s?)(?:\{{[^}}]*\}}|"[^"]*"|'[^']*'|[^&;\s]+)""",
    rf'(?P<kept>"{SECRET_KEY}"\s*:\s*")(?:[^"\\]|\\.)+',
    rf"(?P<kept>'{SECRET_KEY}'\s*:\s*')(?:[^'\\]|\\.)+",
    rf'(?P<kept>\\"{SECRET_KEY}\\"\s*:\s*\\")[^"]+(?=\\")',
    rf'(?P<kept>"{SECRET_KEY}"\s*:\s*)\d+',
)
_MAY_HOLD_SECRET = re.compile("[@=\"']").search


def mask(text: str, *, address: bool = False) -> str:
    """In an `address`, such as a namespace or a URL, anything shaped like user:password@host is masked."""
    if _MAY_HOLD_SECRET(text):
        for secret in (*_SECRETS, _SECRET_IN_AN_ADDRESS) if address else _SECRETS:
            text = re.sub(secret, rf"\g<kept>{MASK}", text, flags=re.IGNORECASE)
    return without_passwords(text)


def may_hide_a_name(text: str) -> bool:
    """Whether a masked value in a query may have told two datasets apart, as in `?key=customers`."""
    hidden = re.findall(rf"[?&;]([\w.-]+)={re.escape(MASK)}", text)
    return any(not re.search("pass|pwd|secret|sig|credential", key, re.IGNORECASE) for key in hidden)


class Name(NamedTuple):
    """A job or a dataset. Either part may contain "/", so the pair is the identity."""

    namespace: str
    name: str

    def __str__(self) -> str:
        if self.namespace == "file":
            return f"file://{self.name}"
        if not self.namespace:
            return self.name
        joined = self.name.startswith("/") or self.namespace.endswith("/")
        return f"{self.namespace}{'' if joined else '/'}{self.name}"

    @classmethod
    def parse(cls, text: str) -> "Name":
        """Split at the first "/", or after the authority of `scheme://host/`."""
        if text.startswith("file://"):
            return cls("file", text.removeprefix("file://"))
        scheme = re.match(r"[\w+.-]+://", text)
        cut = text.find("/", scheme.end() if scheme else 0)
        return cls("", text) if cut < 0 else cls(text[:cut], text[cut + 1 :])

    def masked(self) -> "Name":
        return Name(mask(self.namespace, address=True), mask(self.name))


def in_order(name: Name) -> tuple[str, Name]:
    """Sort key: as shown, and by the pair where two names look alike."""
    return str(name), name


def sorted_names(names: Iterable[Name]) -> tuple[Name, ...]:
    return tuple(sorted(names, key=in_order))


def shown_names(names: Iterable[Name]) -> tuple[str, ...]:
    return tuple(sorted(map(str, set(names))))


def job_id(job: Name) -> str:
    """An id that no other job has. Two jobs can print alike, as "/" may stand in a namespace or a name."""
    namespace = job.namespace.replace("%", "%25").replace("/", "%2F")
    return f"job:{namespace}/{job.name}"


def other_spellings(names: tuple[Name, ...]) -> tuple[str, ...]:
    """The ids of all but the first of a dataset's names."""
    return tuple(sorted({str(name) for name in names[1:]} - {str(names[0])})) if len(names) > 1 else ()
