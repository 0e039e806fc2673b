"""Runs the macros of the `art30` package without dbt.

Saved artifacts and `qedro dbt check` go through the very macros that the hooks use, so the routes
cannot come to disagree.
"""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

import jinja2

PACKAGE = Path(__file__).with_name("art30")

_JINJA = jinja2.Environment(extensions=["jinja2.ext.do"])
_MACRO = re.compile(r"{% macro (\w+)\(.*?{% endmacro %}", re.DOTALL)


class MacroReturned(Exception):
    """How dbt's `return()` leaves a macro."""


class Macros:
    """The package's macros as attributes, with these values behind `env_var()` and `var()`.

    Each is compiled when it is first used, as that takes long.
    """

    def __init__(self, environment: Mapping[str, str], variables: Mapping[str, Any]) -> None:
        self._context = {
            "art30": self,
            "env_var": environment.get,
            "var": variables.get,
            "return": leave_macro,
            "tojson": json.dumps,
            "fromjson": _from_json,
            "local_md5": lambda text: hashlib.md5(text.encode(), usedforsecurity=False).hexdigest(),
            "modules": {"re": re},
        }

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _sources():
            raise AttributeError(name)
        module = jinja2.Template.from_code(_JINJA, _compiled(name), _JINJA.make_globals(self._context)).module
        macro = vars(self)[name] = partial(_call, getattr(module, name))
        return macro


@cache
def _sources() -> dict[str, str]:
    texts = (path.read_text("utf-8") for path in PACKAGE.glob("macros/*.sql"))
    return {found[1]: found[0] for text in texts for found in _MACRO.finditer(text)}


@cache
def _compiled(name: str) -> CodeType:
    return _JINJA.compile(_sources()[name])


def _call(macro: Callable[..., str], *arguments: object) -> Any:
    try:
        return macro(*arguments)
    except MacroReturned as returned:
        return returned.args[0]


def leave_macro(value: object) -> NoReturn:
    raise MacroReturned(value)


def _from_json(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
