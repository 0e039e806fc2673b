"""Prints how well and how fast personal data is guessed from column names.

python -m tests.benchmarks.column_names [--mistakes]
"""

import argparse
import time

from qedro_core.documents.words.column_names import hints_in
from tests.support.column_names import SCHEMAS, score, tables_in


def share(part, whole):
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "none"


def print_score(name, paths, mistakes=False):
    result = score(paths)
    found, right = share(result.found, result.identifiers), share(result.right, result.proposed)
    print(f"{name:20} {result.columns:5} columns   found {found:15} personal {right}")
    if mistakes:
        print("    missed:", *result.missed, "\n    wrong:", *result.wrong)


def print_speed(title, tables):
    started = time.perf_counter()
    for table, columns in tables:
        hints_in(table, columns)
    count = sum(len(columns) for _, columns in tables)
    print(f"{count:,} columns, {title}: {time.perf_counter() - started:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mistakes", action="store_true", help="list the columns that were missed or wrong")
    mistakes = parser.parse_args().mistakes
    for part in sorted(path for path in SCHEMAS.iterdir() if path.is_dir()):
        paths = sorted(part.glob("*.txt"))
        print_score(part.name, paths)
        for path in paths:
            print_score(f"  {path.stem}", [path], mistakes)

    tables = [(name, list(labels)) for path in SCHEMAS.glob("*/*.txt") for name, labels in tables_in(path)]
    copies = range(100_000 // sum(len(columns) for _, columns in tables) + 1)
    print_speed("names repeat", [(f"{name}_{copy}", columns) for copy in copies for name, columns in tables])
    print_speed(
        "names differ in each copy",
        [(name, [f"{column}_{copy}" for column in columns]) for copy in copies for name, columns in tables],
    )


if __name__ == "__main__":
    main()
