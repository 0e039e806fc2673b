"""Draws the scope that ends every report: what it covers, and how its sources were read."""

from collections.abc import Iterable

from qedro_core.model import document as doc
from qedro_core.record.scope import Scope
from qedro_core.reports.cells import count_of_datasets, line, line_if, names_line
from qedro_core.reports.context import Context
from qedro_core.wording import say, say_count


def amounts_in_view(scope: Scope) -> list[str]:
    return [
        say_count("{count} job", "{count} jobs", scope.jobs),
        count_of_datasets(scope.datasets),
        say_count("{count} event", "{count} events", scope.events),
    ]


def amounts_read(scope: Scope) -> list[str]:
    files = say_count("{count} file", "{count} files", scope.files)
    amounts = [
        (scope.files, files),
        (scope.pages, say_count("{count} page", "{count} pages", scope.pages)),
        (scope.objects, say_count("{count} object", "{count} objects", scope.objects)),
    ]
    return [words for count, words in amounts if count] or [files]


def draw_scope(
    scope: Scope, context: Context, title: str, own: Iterable[doc.Line | None], limits: str
) -> doc.Scope:
    """A report's `own` lines go between what was read and what was not."""
    outside, assumed = scope.events_outside_window, scope.times_assumed_utc
    lines = [
        line(
            "source",
            say("source"),
            f"{scope.source} ({', '.join(amounts_read(scope))})" if scope.source else say("no lineage"),
        ),
        line("window", say("window"), str(scope.window)),
        line_if(
            "events-span",
            say("events cover"),
            scope.events and scope.events_span != scope.window and str(scope.events_span),
        ),
        line("in-view", say("in view"), ", ".join(amounts_in_view(scope))),
        *own,
        names_line("spellings", say("several names"), list(scope.spellings), say("each shown under one")),
        names_line(
            "declared-names",
            say("declared the same"),
            [f"{name.rule} = {name.target}" for name in scope.declared_names],
            say("in the config"),
        ),
        line_if(
            "environments",
            say("other environments"),
            ", ".join(_left_out(*item) for item in scope.environments_left_out.items()),
        ),
        line_if(
            "out-of-window",
            say("out of window"),
            outside and say_count("{count} event", "{count} events", outside),
        ),
        line_if(
            "times",
            say("times"),
            assumed
            and say_count(
                "{count} time had no offset, and UTC was assumed",
                "{count} times had no offset, and UTC was assumed",
                assumed,
            ),
        ),
        line_if(
            "problems",
            say("problems"),
            ", ".join(
                say("{count} {code}", count=count, code=code) for code, count in scope.problems.items()
            ),
        ),
        *(line("loss", say("missing events"), str(loss)) for loss in scope.losses_accepted),
        line_if(
            "unchecked",
            say("not checked"),
            scope.unchecked_until is not None
            and say(
                "Up to {day}, an earlier release filled the archive. For that time, "
                "tasks that sent no event and SQL that named no dataset could not be checked.",
                day=scope.unchecked_until,
            ),
        ),
        names_line(
            "passed-over", say("passed over"), [f"{name} ({why})" for name, why in context.passed_over]
        ),
        *(line("note", say("note"), str(note)) for note in context.notes),
    ]
    return doc.Scope(title, list(filter(None, lines)), limits, dates=scope.window.dates())


def _left_out(environment: str, runs: int) -> str:
    return say_count(
        "{count} run of {environment} left out",
        "{count} runs of {environment} left out",
        runs,
        environment=environment,
    )
