"""Shows whether two installs of Qedro give the same results.

    OLD_PYTHON compare.py prepare WORK --demo demo --cases tests/data/cases
    OLD_PYTHON compare.py run WORK old --cached
    NEW_PYTHON compare.py run WORK new
    python compare.py diff WORK old new

`prepare` and `run` use the install of the Python that runs them. `diff` exits with 1 if anything differs.
"""

import argparse
import shutil
import sys
import time
from pathlib import Path


def prepare(given: argparse.Namespace) -> int:
    """Build the inputs. This deletes earlier inputs and their results."""
    import inputs

    for name in ("inputs", "results"):
        shutil.rmtree(given.work / name, ignore_errors=True)
    inputs.prepare(
        given.work / "inputs",
        given.demo,
        given.cases,
        given.registers,
        given.companies,
        every_result=given.every_result,
    )
    print(f"{len(list((given.work / 'inputs').iterdir()))} inputs")
    return 0


def run(given: argparse.Namespace) -> int:
    """Write the results of this install. Start one run at a time in a work folder."""
    out, started = given.work / "results" / given.side, time.monotonic()
    finished = out / ".finished"
    if given.cached and finished.exists():
        print(f"kept the results in {out}")
        return 0
    # Results of earlier code must not be compared if this run stops half-way.
    finished.unlink(missing_ok=True)
    for folder in out.glob(given.only):
        shutil.rmtree(folder)

    import results

    import qedro_core

    results.write_results(given.work / "inputs", out, given.work / "scratch", given.only)
    if given.only == "*":
        finished.touch()
    print(f"wrote {out} with {Path(qedro_core.__file__).parent} in {time.monotonic() - started:.0f} s")
    return 0


def diff(given: argparse.Namespace) -> int:
    """List what differs between the results of two runs."""
    from differences import print_differences

    old, new = (given.work / "results" / side for side in (given.old, given.new))
    return 0 if print_differences(old, new, given.only, given.examples) else 1


def _path(text: str) -> Path:
    return Path(text).resolve()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(required=True)

    def command(function) -> argparse.ArgumentParser:
        own = commands.add_parser(function.__name__, help=function.__doc__, description=function.__doc__)
        own.add_argument("work", type=_path, help="the folder for inputs and results")
        own.set_defaults(function=function)
        return own

    preparing, running, comparing = map(command, (prepare, run, diff))
    preparing.add_argument("--demo", type=_path, required=True, help="the demo's folder")
    preparing.add_argument("--cases", type=_path, nargs="*", default=[], help="folders of cases")
    preparing.add_argument("--registers", type=_path, nargs="*", default=[], help="folders of registers")
    preparing.add_argument("--companies", type=int, default=120, help="how many to invent")
    preparing.add_argument(
        "--every-result", action="store_true", help="also for companies with reviews, which is slow"
    )
    running.add_argument("side", help="a name for these results, such as old or new")
    running.add_argument("--cached", action="store_true", help="keep the results of a full run, if any")
    comparing.add_argument("old")
    comparing.add_argument("new")
    comparing.add_argument("--examples", type=int, default=3, help="how many to show of each group")
    for own in (running, comparing):
        own.add_argument("--only", default="*", help="a pattern for the inputs' names, such as 'company-00*'")
    given = parser.parse_args()
    return given.function(given)


if __name__ == "__main__":
    sys.exit(main())
