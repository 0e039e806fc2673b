"""Adds events to one day of an archive, and sees whether what that day had lost has come back."""

from collections.abc import Collection

from msgspec.structs import replace

from qedro_core.model.times import LATEST
from qedro_core.sources.archive_index import EventFile
from qedro_core.stored.archive.event_files import EventFiles


def day_with(
    day: str, lines: list[bytes], listed: list[EventFile], lost: Collection[str], files: EventFiles
) -> tuple[list[EventFile], int]:
    """The files of the day once it holds these lines, and how many lines were new."""
    new = files.new_among(lines, listed)
    listed = [_checked_again(file, lines, files) for file in listed]
    if not (gone := [file for file in listed if file.name in lost]):
        return _unmarked([*listed, *files.write_day(day, new)]), len(new)
    newest = max(LATEST if file.last is None else file.last for file in gone)
    back = files.write_day(day, [line for line in new if files.time_of(line) <= newest])
    later = files.write_day(day, [line for line in new if files.time_of(line) > newest])
    # The same events give the same file, which then takes the place of the lost one.
    by_name = {file.name: file for file in listed}
    by_name |= {file.name: replace(file, after_a_loss=file.name not in by_name) for file in back}
    by_name |= {file.name: file for file in later}
    gone = [file for file in gone if not files.is_intact(file.name)]
    if gone and not _hold_the_same(
        gone, [file for file in by_name.values() if file.after_a_loss and file not in gone]
    ):
        return list(by_name.values()), len(new)
    return _unmarked([file for file in by_name.values() if file not in gone]), len(new)


def _checked_again(file: EventFile, lines: list[bytes], files: EventFiles) -> EventFile:
    """This run has seen for itself what is wrong with the source, if it read all of such a file's events."""
    if file.found_unlisted and (own := files.lines(file.name)) and files.are_among(own, lines):
        return replace(file, found_unlisted=False, accepted=None)
    return file


def _hold_the_same(gone: list[EventFile], back: list[EventFile]) -> bool:
    """An event that is cut down in another way is another line, and then only the count can agree."""
    if {file.kept for file in gone} == {file.kept for file in back}:
        return sum(file.line_sum for file in gone) == sum(file.line_sum for file in back)
    return sum(file.events for file in gone) == sum(file.events for file in back)


def _unmarked(files: list[EventFile]) -> list[EventFile]:
    return list({file.name: replace(file, after_a_loss=False) for file in files}.values())
