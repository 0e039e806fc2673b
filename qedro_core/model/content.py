"""One value of what a record says, in the form in which it is compared, approved and fingerprinted."""

from typing import NamedTuple

from qedro_core.model.origins import Origin


class ContentValue(NamedTuple):
    field: str
    text: str
    origin: Origin | None = None
    """None for a value such as a title, whose origin the record does not give."""
    about: str = ""
    """What it is said of, such as the category of a retention or one job of an entry."""
    held_by: tuple[str, ...] = ()
    """The datasets or jobs that have it. Empty if it is said of the whole."""
    says_none: bool = False
    """The text was understood as "there is none"."""
    is_withdrawn: bool = False

    @property
    def is_evidence(self) -> bool:
        return self.origin is not None and self.origin.is_evidence
