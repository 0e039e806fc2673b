"""Turns the Jinja of a model or a hook into SQL, with a placeholder for whatever only dbt knows.

`dbt parse` compiles nothing, and compiling needs the warehouse. The templates run in Jinja's sandbox, and
see neither the environment nor any file.
"""

import re
from collections.abc import Callable, Mapping
from functools import cache, partial, wraps
from types import CodeType, SimpleNamespace
from typing import Any, NamedTuple, NoReturn

from jinja2 import Template, nodes
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import missing

from qedro_dbt.code.branches import Branches
from qedro_dbt.code.macros import ProjectMacros
from qedro_dbt.code.shapes import MacroCode
from qedro_dbt.code.unknown import Meaning, Unknown, Unknowns, derived
from qedro_dbt.macros import MacroReturned, leave_macro

_TYPES = {
    "string": "varchar",
    "timestamp": "timestamp",
    "float": "float",
    "numeric": "numeric",
    "bigint": "bigint",
    "int": "int",
    "boolean": "boolean",
}


class Rendered(NamedTuple):
    texts: list[str]
    """One for each way through the template's conditions."""
    queries: list[str]
    """What it gives to `run_query` or `statement`."""
    meanings: Mapping[str, Meaning]
    is_whole: bool


class _Refused(Exception):
    """The template itself raises an error on this way through it, so that way gives no SQL."""


class Renderer:
    """Renders the templates of one node. `variables` is None if the project's vars are not known."""

    def __init__(
        self,
        node: Mapping[str, Any],
        parents: list[Mapping[str, Any]],
        macros: ProjectMacros,
        variables: Mapping[str, Any] | None,
        adapter: str,
    ) -> None:
        self._node, self._parents, self._macros, self._variables = node, parents, macros, variables
        self._branches = Branches()
        self._unknowns = Unknowns(self._branches.decide)
        self._queries: list[str] = []
        self._loaded: dict[tuple[str, str], Callable[..., Any]] = {}
        types = {f"type_{name}": partial(str, sql) for name, sql in _TYPES.items()}
        self._names = types | {
            "this": self._relation("this", node["unique_id"]),
            "ref": self._ref,
            "source": self._source,
            "var": self._var,
            "config": _Config(self._unknowns, "config", Meaning("config")),
            "target": self._with_members("target", type=adapter),
            "adapter": self._with_members("adapter", dispatch=self._dispatch, quote=str),
            "dbt": self._with_members("dbt", date_spine=_date_spine, **types),
            "exceptions": SimpleNamespace(raise_compiler_error=_refuse, warn=_nothing),
            "execute": True,
            "return": leave_macro,
            "log": _nothing,
            "print": _nothing,
            "set_sql_header": _nothing,
            "run_query": self._run_query,
            "statement": self._statement,
        }

    def render(self, template: str) -> Rendered:
        texts, self._queries, is_whole = [], [], True
        for _ in self._branches.renderings():
            try:
                texts.append(self._template(template, self._node["package_name"]).render())
            except _Refused:
                continue
            except Exception:  # A user's template can fail in any way.
                is_whole = False
        is_whole = is_whole and bool(texts) and self._branches.are_all_taken
        return Rendered(
            list(dict.fromkeys(texts)), list(dict.fromkeys(self._queries)), self._unknowns.meanings, is_whole
        )

    def _template(self, text: str, package: str) -> Template:
        names = _JINJA.make_globals({"_look_up": partial(self._look_up, package)})
        return Template.from_code(_JINJA, _compiled(text), names)

    def _look_up(self, package: str, name: str) -> object:
        if name in self._names:
            return self._names[name]
        if macro := self._macros.find(name, self._node["package_name"]) or self._macros.find(name, package):
            return partial(self._call, macro)
        if name in self._macros.packages:
            return _Package(partial(self._in_package, name))
        return self._unknowns.named(name)

    def _in_package(self, package: str, name: str) -> object:
        macro = self._macros.in_package(name, package)
        return partial(self._call, macro) if macro else self._unknowns.named(f"{package}.{name}")

    def _dispatch(self, macro_name: str, macro_namespace: str | None = None) -> object:
        macro = self._macros.dispatch(macro_name, macro_namespace or self._node["package_name"])
        return partial(self._call, macro) if macro else self._unknowns.named(macro_name)

    def _call(self, macro: MacroCode, /, *arguments: object, **named: object) -> object:
        key = macro.package_name, macro.name
        if key not in self._loaded:
            # Under its own name, Jinja would hide a macro that begins with an underscore.
            text = re.sub(
                rf"\bmacro\s+{re.escape(macro.name)}\b", "macro this_macro", macro.macro_sql, count=1
            )
            self._loaded[key] = vars(self._template(text, macro.package_name).module)["this_macro"]
        try:
            return self._loaded[key](*arguments, **named)
        except MacroReturned as returned:
            return returned.args[0]

    def _ref(self, *names: object, version: object = None, v: object = None) -> Unknown:
        wanted = version if version is not None else v
        found = [
            parent
            for parent in self._parents
            if parent["resource_type"] != "source"
            and parent["name"] == str(names[-1])
            and str(parent.get("version")) == str(parent.get("latest_version") if wanted is None else wanted)
        ]
        return self._relation(f"ref('{names[-1]}')", found[0]["unique_id"] if found else "")

    def _source(self, source_name: object, table_name: object) -> Unknown:
        wanted = str(source_name), str(table_name)
        found = [own["unique_id"] for own in self._parents if (own.get("source_name"), own["name"]) == wanted]
        return self._relation(f"source('{source_name}', '{table_name}')", found[0] if found else "")

    def _relation(self, label: str, key: str) -> Unknown:
        return Unknown(self._unknowns, key or label, Meaning(label, is_known_to_dbt=True, node=key))

    def _var(self, name: str, default: object = None) -> object:
        """`--vars` may set another value, so a condition on it still goes both ways."""
        label = f"var('{name}')"
        value = None if self._variables is None else self._variables.get(name, default)
        if isinstance(value, list | dict | Unknown):
            return value
        if isinstance(value, str) and "{{" in value:
            is_relation = "ref(" in value or "source(" in value
            return Unknown(self._unknowns, label + value, Meaning(label, is_known_to_dbt=is_relation))
        return Unknown(self._unknowns, label, Meaning(label), None if value is None else str(value))

    def _with_members(self, name: str, **members: object) -> Unknown:
        value = self._unknowns.named(name)
        vars(value).update(members)
        return value

    def _run_query(self, sql: object) -> Unknown:
        self._queries.append(str(sql))
        return self._unknowns.named("run_query")(str(sql))

    def _statement(self, *_: object, caller: Callable[[], str], **__: object) -> str:
        self._queries.append(caller())
        return ""


class _Config(Unknown):
    """It prints nothing when it is called."""

    def __call__(self, *arguments: object, **named: object) -> Any:
        return ""


class _Package:
    """Its macros are items, as the sandbox refuses an attribute that begins with an underscore."""

    def __init__(self, find: Callable[[str], object]) -> None:
        self._find = find

    def __getitem__(self, name: str) -> object:
        return self._find(name)


class _Context(Context):
    def resolve_or_missing(self, key: str) -> Any:
        value = super().resolve_or_missing(key)
        return self.parent["_look_up"](key) if value is missing else value


def _passing_unknowns(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """A filter or a test whose result is unknown if its value is."""
    at = 1 if hasattr(function, "jinja_pass_arg") else 0

    @wraps(function)
    def wrapper(*arguments: Any, **named: Any) -> Any:
        if isinstance(arguments[at], Unknown):
            return derived(arguments[at], f" | {name}{arguments[at + 1 :]}")
        return function(*arguments, **named)

    return wrapper


def _unpackable(items: object, count: int) -> object:
    return [[items[number] for number in range(count)]] if isinstance(items, Unknown) else items


def _environment() -> SandboxedEnvironment:
    jinja = SandboxedEnvironment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"])
    jinja.context_class = _Context
    tables: list[dict[str, Any]] = [jinja.filters, jinja.tests]
    for table in tables:
        table.update({name: _passing_unknowns(name, function) for name, function in table.items()})
    jinja.filters.update(dict.fromkeys(("as_text", "as_number", "as_bool", "as_native"), lambda value: value))
    jinja.filters["unpackable"] = _unpackable
    return jinja


_JINJA = _environment()


@cache
def _compiled(text: str) -> CodeType:
    tree = _JINJA.parse(text)
    for loop in tree.find_all(nodes.For):
        if isinstance(loop.target, nodes.Tuple):
            count = nodes.Const(len(loop.target.items))
            loop.iter = nodes.Filter(loop.iter, "unpackable", [count], [], None, None, lineno=loop.lineno)
    return _JINJA.compile(tree.set_environment(_JINJA))  # type: ignore[call-overload,no-any-return]


def _date_spine(datepart: object, *_: object, **__: object) -> str:
    """dbt's own macro, which gives a whole query that reads no table."""
    return f"select null as date_{datepart}"


def _refuse(*_: object, **__: object) -> NoReturn:
    raise _Refused


def _nothing(*_: object, **__: object) -> str:
    return ""
