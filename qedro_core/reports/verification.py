"""The result of `verify`, and its document."""

from typing import Literal

from msgspec import Struct

from qedro_core.model import document as doc
from qedro_core.reports.base import Header
from qedro_core.reports.cells import column, line, line_if
from qedro_core.wording import Message, say, say_count


class Verification(Struct, frozen=True, kw_only=True, dict=True):
    qedro: Header
    seal: str
    verified: bool
    problems: tuple[str, ...]
    differences: tuple[str, ...]
    """Where this release derives something else.

    They are among the problems unless the signature is trusted.
    """
    signature: Literal["none", "broken", "not-trusted", "trusted"]
    key: str | None
    signer: str | None
    fingerprint: str | None
    """Of the record that was built again."""

    def worded_as(self, problems: list[Message], differences: list[Message]) -> "Verification":
        """Keeps the messages beside the JSON's English copy, so that they can be drawn in any language."""
        vars(self).update(_problems=problems, _differences=differences)
        return self

    def document(self) -> doc.Document:
        problems = list(map(str, vars(self)["_problems"]))
        if problems:
            statement = say_count(
                "The seal fails, for {count} reason.", "The seal fails, for {count} reasons.", len(problems)
            )
        elif self.differences:
            statement = say(
                "The seal is unchanged since a trusted signer signed it. "
                "This release of Qedro derives something "
                "else from its events, as listed."
            )
        else:
            statement = say(
                "The seal verifies: its record and documents follow from the events and settings inside it."
            )
        limits = say("A seal cannot prove that the events were true or complete, or when it was made.")
        if self.signature != "trusted":
            limits += " " + say(
                "Without a trusted signature it cannot prove who made it: anyone could have made it, "
                "or made it "
                "again from other events."
            )
        head = [
            line("seal", say("seal"), self.seal),
            line_if("fingerprint", say("fingerprint"), self.fingerprint),
        ]
        scope = doc.Scope(
            say("Scope of this check"), [line("signature", say("signature"), self._signature())], limits
        )
        return doc.Document(
            say("Check of a seal"),
            doc.Verdict(None, statement, problems),
            scope,
            self,
            self._body,
            list(filter(None, head)),
        )

    def _signature(self) -> str:
        return {
            "none": say("none"),
            "broken": say("not valid"),
            "not-trusted": say("valid, by the key {key}, which no list of signers vouches for", key=self.key),
            "trusted": say("valid, by {signer}, with the key {key}", signer=self.signer, key=self.key),
        }[self.signature]

    def _body(self) -> list[doc.Block]:
        rows = [doc.Row([str(found)]) for found in vars(self)["_differences"]] if self.verified else []
        return (
            [doc.Table(say("Differences"), [column("difference", say("difference"))], rows, main=True)]
            if rows
            else []
        )
