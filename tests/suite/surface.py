"""Lists what programs may rely on. Run as a module, it adds what is new to surface.txt."""

import ast
import importlib
import inspect
import json
import pkgutil
import re
from pathlib import Path
from typing import get_args

import click

import art30_emit
import qedro_airflow
import qedro_core
from qedro_cli.main import build
from qedro_core import hookspecs, reports
from qedro_core.model.findings import FINDING_KINDS, OPEN_ITEM_KINDS
from qedro_core.reports.diff.differences import Code
from qedro_core.resources.schemas import schemas
from tests.support.machine import ROOT

PINNED = Path(__file__).with_name("surface.txt")
DBT_NAMES = ("declare", "export_events", "art30_enforce", "art30_legal_bases", "art30_events_table")


def parameters(name, thing):
    yield name
    if inspect.isfunction(thing) or (inspect.isclass(thing) and not issubclass(thing, Exception)):
        for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
            position = "" if parameter.kind is parameter.KEYWORD_ONLY else f"{place}:"
            yield f"{name}({position}{parameter.name}{'' if parameter.default is parameter.empty else '='})"


def python_names():
    for module in (qedro_core, art30_emit):
        for name in module.__all__:
            yield from parameters(f"{module.__name__}.{name}", getattr(module, name))
    for name, thing in vars(qedro_core.document).items():
        if inspect.isclass(thing) and name[0] != "_" and thing.__module__ == qedro_core.document.__name__:
            yield from parameters(f"qedro_core.document.{name}", thing)
    for name, hook in vars(hookspecs).items():
        yield from parameters(f"hook {name}", hook) if name.startswith("qedro_") else ()


def airflow_names():
    """From the source, as Airflow stays out of this process."""
    yield from (f"qedro_airflow.{name}" for name in qedro_airflow.__all__)
    for path in Path(qedro_airflow.__file__).parent.glob("*.py"):
        for node in ast.parse(path.read_text()).body:
            if getattr(node, "name", None) in qedro_airflow.__all__:
                for function in [node, *node.body]:
                    if isinstance(function, ast.FunctionDef) and function.name in (node.name, "__init__"):
                        names = {
                            argument.arg for argument in (*function.args.args, *function.args.kwonlyargs)
                        } - {"self"}
                        yield from (f"qedro_airflow.{node.name}({name})" for name in names)


def flags(command, name):
    yield f"command {name}"
    yield from (
        f"flag {name} {flag}"
        for option in command.params
        if isinstance(option, click.Option)
        for flag in option.opts
    )
    for child in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from flags(command.get_command(None, child), f"{name} {child}")


def keys(schema, definitions, path):
    schema = definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    for key, member in schema.get("properties", {}).items():
        yield f"{path}.{key}"
        yield from keys(member, definitions, f"{path}.{key}")
    for inner in (schema.get("items"), schema.get("additionalProperties"), *schema.get("anyOf", ())):
        yield from keys(inner, definitions, path) if isinstance(inner, dict) else ()


def surface():
    found = {*python_names(), *airflow_names(), *flags(build(), "qedro")}
    found |= {
        f"flag art30-emit {flag}"
        for flag in re.findall(r'"(--[\w-]+)"', (ROOT / "integrations/emit/art30_emit/cli.py").read_text())
    }
    macros = "".join(
        path.read_text() for path in (ROOT / "integrations/dbt/qedro_dbt/art30/macros").iterdir()
    )
    found |= {f"dbt {name}" for name in DBT_NAMES if re.search(rf"(macro |var\(['\"]){name}\b", macros)}
    found |= {f"format {name}" for name in qedro_core.installed_formats()}
    for file, text in schemas().items():
        schema = json.loads(text)
        found |= set(keys(schema, schema.get("$defs"), f"key {file.partition('.')[0]}"))
    for module in pkgutil.walk_packages(reports.__path__, f"{reports.__name__}."):
        importlib.import_module(module.name)
    found |= {f"open item {code}" for code in OPEN_ITEM_KINDS} | {
        f"difference {code}" for code in get_args(Code)
    }
    return found | {f"code {code}" for code in FINDING_KINDS}


def pinned():
    return set(PINNED.read_text().splitlines())


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | surface())))
