"""Errors that users see as one message, never as a traceback."""


class QedroError(Exception):
    """A source or an output failed."""

    exit_code = 1


class UsageError(QedroError):
    """An argument or a hand-written document is wrong."""

    exit_code = 2


class PluginWarning(UserWarning):
    """A plugin failed to load, and was left out."""


def missing_extra(extra: str, needed_for: str) -> QedroError:
    return QedroError(
        f"{needed_for} needs the extra '{extra}'. In a clone of the Qedro repository, run: "
        f'pip install ".[{extra}]"'
    )


def cause(error: BaseException) -> str:
    """The operating system's words for an error, without the number and path that Python adds."""
    return getattr(error, "strerror", None) or str(error) or type(error).__name__
