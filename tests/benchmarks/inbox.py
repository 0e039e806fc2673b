"""Times `qedro inbox` on a register of 500 rows, with 2,000 decisions and 200 returned workbooks."""

import argparse
import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from datetime import UTC, date, datetime
from pathlib import Path

ROWS, OWNERS, DECISIONS = 500, 200, 2000
DAY = "2026-04-01"
FIELDS = ("retention", "security_measures", "description", "dpia")


def write_register(path, count):
    with open(path, "w", newline="") as file:
        rows = csv.writer(file)
        headings = "No.,Name,Owner,Purpose,Legal basis,Data subjects,Categories of data,Recipients,Transfers"
        rows.writerow([*headings.split(","), "Retention", "Security measures"])
        for number in range(count):
            named = number + 1, f"Activity {number}", f"Team {number % OWNERS}", f"Doing work {number}"
            rows.writerow(
                [*named, "contract", "customers", "contact details", "", "none", "3 years", "locks"]
            )


def prepare():
    """Each decision has a file of its own, as when they are made one by one."""
    import openpyxl

    import qedro_core as qedro
    from qedro_core.record.inbox.deciding import set_values
    from qedro_core.record.inbox.draft import Draft
    from qedro_core.stored.reviews import write_reviews

    write_register("register.csv", ROWS)
    Path("reviews").mkdir()
    Path("qedro.yaml").write_text(
        "controller: {name: A GmbH, contact: a@a.example}\nregister: register.csv\nreviews: reviews\n"
    )
    project = qedro.Project(as_of=DAY)
    record, _ = project._record(project._inputs.settings())
    for path in project.ask("asked"):
        book = openpyxl.load_workbook(path)
        book.worksheets[0]["B6"], book.worksheets[0]["B7"] = "Team lead", DAY
        for row in book["Questions"].iter_rows(min_row=4):
            row[2].value = f"The printer of {row[0].value}"
        for row in book["Confirm"].iter_rows(min_row=4):
            row[1].value = "yes"
        book.save(Path("reviews", path.name))
    for number in range(DECISIONS):
        draft = Draft(record, "Officer")
        set_values(draft, record.entries[number % ROWS], {FIELDS[number // ROWS]: f"{number % 9 + 4} years"})
        write_reviews(
            Path("reviews"), "Officer", date.fromisoformat(DAY), datetime.now(UTC), draft.decisions, {}
        )
    qedro.approve(by="Officer", entries=[entry.id for entry in record.entries], as_of=DAY)


def measured():
    """Seconds, and megabytes at the peak."""
    command = [Path(sys.executable).with_name("qedro"), "inbox", "--cache", "cache", "--out", "inbox.json"]
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument(
        "--keep", type=Path, help="Make the files in this folder, and reuse them the next time."
    )
    parser.add_argument("--prepare", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.prepare:
        prepare()
        return
    with tempfile.TemporaryDirectory() as scratch:
        (folder := options.keep or Path(scratch)).mkdir(exist_ok=True)
        script = Path(__file__).resolve()
        with chdir(folder):
            # In a process of its own, as a child's peak of memory starts from its parent's.
            if not Path("reviews").exists():
                subprocess.run([sys.executable, "-P", script, "--prepare"], check=True)
            for path in Path().glob("cache/*"):
                path.unlink()
            first, *later = (measured() for _ in range(1 + options.repeats))
    print(f"first reading: {first[0]:.2f} s, {first[1]:.0f} MB")
    seconds, peaks = zip(*later, strict=True)
    print(f"read before:   {statistics.median(seconds):.2f} s, {max(peaks):.0f} MB")


if __name__ == "__main__":
    main()
