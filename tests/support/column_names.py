"""Scores the hints from column names against the labelled schemas in tests/data/column-names."""

from dataclasses import dataclass, field
from pathlib import Path

from qedro_core.documents.words.column_names import hints_in

SCHEMAS = Path(__file__).parents[1] / "data" / "column-names"
IDENTIFIER, OTHER_PERSONAL = "!", "+"


@dataclass
class Score:
    columns: int = 0
    identifiers: int = 0
    proposed: int = 0
    missed: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)

    @property
    def found(self):
        return self.identifiers - len(self.missed)

    @property
    def right(self):
        return self.proposed - len(self.wrong)


def tables_in(path):
    """Each table's name, with the label of each column. A column that is not personal has an empty label."""
    for line in path.read_text(encoding="utf-8").splitlines():
        table, columns = line.split(": ")
        names = {column.rstrip(IDENTIFIER + OTHER_PERSONAL): column for column in columns.split()}
        yield table, {name: column.removeprefix(name) for name, column in names.items()}


def score(paths):
    result = Score()
    for path in paths:
        for table, labels in tables_in(path):
            proposed = [hint.column for hint in hints_in(table, list(labels))]
            identifiers = [column for column, label in labels.items() if label == IDENTIFIER]
            result.columns += len(labels)
            result.identifiers += len(identifiers)
            result.proposed += len(proposed)
            result.missed += [f"{table}.{column}" for column in identifiers if column not in proposed]
            result.wrong += [f"{table}.{column}" for column in proposed if not labels[column]]
    return result
