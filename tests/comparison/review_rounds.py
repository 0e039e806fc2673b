"""Rounds of review in an invented company: owners fill in workbooks at random, and entries are approved."""

import json
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from companies import Company
from invented_values import IN_CELLS, Dice
from openpyxl import load_workbook
from openpyxl.comments import Comment
from workbooks import key_of

import qedro_core

Typed = dict[tuple[str, str], str]
"""What was typed, by entry and field."""

_ROUNDS = [("2026-03-02", "2026-03-20"), ("2026-05-04", "2026-05-20")]
"""The day on which the workbooks go out, and a later one on which things change."""
_NONSENSE = ["ask legal", "yes", "no", "also the printer", "OK", "?", "none"]
_ANSWERS = IN_CELLS | {
    "name": ["Quillfern GmbH", "Quillfern AG"],
    "contact": ["privacy@quillfern.example", "office@quillfern.example"],
    "controller": ["Quillfern SAS", "Quillfern SAS", "gmbh", "Unknown Ltd"],
    "ended": ["no", "no", "2025-06-30", "2030-01-01"],
    "personal_data": ["yes", "no", "no"],
    "secrecy": ["banking", "medical"],
}
_PARTS = {
    "dpia_criteria": ["yes", "no"],
    "retention": ["7y", "3y", "as needed"],
    "transfers": ["standard contractual clauses", "Data Privacy Framework"],
    "joint_controllers": ["privacy@cobrand.example"],
    "on_behalf_of": ["privacy@client.example"],
}


def review(company: Company, folder: Path, arguments: dict[str, Any]) -> None:
    """`arguments` name the company's sources and documents, as `ropa` takes them."""
    dice = company.dice
    company.config["reviews"] = "returned"
    company.write(folder)
    for day, later in _ROUNDS[: dice.randint(1, 2)]:
        options = arguments | {"as_of": day, "until": day}
        with chdir(folder), TemporaryDirectory() as asked:
            typed: Typed = {}
            books = qedro_core.ask(out=asked, **options)
            for path in [*books, *(dice.some(books, 1, 1) if dice.chance(0.4) else ())][-2:]:
                number = len(list(Path("returned").glob("*.xlsx")))
                typed |= _fill_in(dice, path, Path("returned", f"{day}-{number}.xlsx"), day)
            if hasattr(qedro_core, "decide") and dice.chance(0.7):
                qedro_core.decide(by="Dora Invented", all_answers=True, accept=True, **options)
            if dice.chance(0.6):
                _approve_some(dice, options | {"as_of": dice.choice([day, later])})
        if dice.chance(0.1):
            (folder / "returned" / "notes.txt").write_text("Remind Sales.\n", encoding="utf-8")
        if dice.chance(0.4):
            for (entry, key), text in dice.some(typed.items(), 2, 10):
                company.copy_in(entry, key, text)
        if dice.chance(0.55):
            company.change(later)
        company.write(folder)


def _approve_some(dice: Dice, options: dict[str, Any]) -> None:
    record = json.loads(qedro_core.render(qedro_core.ropa(view="purposes", **options), "json"))
    if entries := dice.some([entry["id"] for entry in record["purposes"]], 1, 5):
        qedro_core.approve(by="Dora Invented", entries=entries, **options)


def _fill_in(dice: Dice, path: Path, returned: Path, day: str) -> Typed:
    book, typed = load_workbook(path), {}
    key, start = key_of(book), book.worksheets[0]
    start["B6"] = dice.choice(["Ada Invented", "Ada Invented", "Ada Invented", "Ben Invented", None])
    start["B7"] = dice.choice([day, f"{day[:8]}10", f"{day[:8]}15", None])
    eager, careless = dice.choice([0.4, 1, 1.6]), dice.choice([0, 0, 0.12])
    for sheet in (sheet for sheet in book.worksheets[1:] if sheet.sheet_state == "visible"):
        headings, *rows = sheet.iter_rows(min_row=3)
        roles = [key["inputs"].get(cell.value) for cell in headings]
        for cells in rows:
            row = key["rows"][cells[-1].value]
            for role, cell in zip(roles, cells, strict=True):
                share, texts = _choices(row, role, day)
                if dice.chance(share * eager):
                    cell.value = dice.choice(_NONSENSE if dice.chance(careless) else texts)
                    if row["topic"][0] == "entry" and row.get("mode") != "part" and cell.value in texts:
                        name = key.get("names", {}).get(row["topic"][1], {})
                        typed[name.get("title") or name.get("id") or row["topic"][1], row["topic"][2]] = (
                            cell.value
                        )
            if dice.chance(careless / 10):
                cells[0].comment = Comment("Is this still right?", "Ada")
    book.save(returned)
    return typed


def _choices(row: dict[str, Any], role: str | None, day: str) -> tuple[float, list[str]]:
    """How often a cell with this role is filled in, and with what."""
    kind, _, field = row["topic"]
    if role in (None, "code"):
        return 0, []
    if field == "new":
        return 0.02, ["Prize draw"]
    if role == "running":
        return 0.1, ["yes", "yes", "no", "2026-02-28"]
    if kind == "dataset":
        return (0.2 if role == "special_category" else 0.4), _ANSWERS[role]
    if role == "confirm":
        return 0.6, ["yes"] * 6 + ["no"]
    if role == "name":
        return 0.15, ["Cleo Invented"]
    if role == "date":
        return 0.15, [f"{day[:8]}12", "2030-01-01"]
    remarks = ["We plan to stop this.", "The vendor changes in May."]
    texts = (_PARTS if row.get("mode") == "part" else _ANSWERS).get(field, remarks)
    return (0.2 if role == "correction" or field == "dpia_criteria" else 0.55), texts
