"""What the user docs show keeps working, and nothing public is missing from them.

Their samples are run in test_docs.py, and beside the tests of each integration.
"""

import inspect
import json
import re
import zipfile
from functools import reduce

import click
import pytest

import art30_emit
import qedro_airflow
import qedro_core
from qedro_cli.main import build
from qedro_core import hookspecs
from qedro_core.api.options import Options
from tests.support.command import DATA
from tests.support.machine import ROOT
from tests.support.manual import MANUAL, all_codes, page

EMIT_FLAGS = set(re.findall(r'"(--[\w-]+)"', (ROOT / "integrations/emit/art30_emit/cli.py").read_text()))
DBT_NAMES = ("declare", "export_events", "art30_enforce", "art30_legal_bases", "art30_events_table")


def commands(command, name="qedro"):
    """Each command by its whole name, such as `qedro dbt check`."""
    yield name, command
    for child in command.list_commands(None) if isinstance(command, click.Group) else ():
        yield from commands(command.get_command(None, child), f"{name} {child}")


def flags_of(command):
    options = (option for option in command.params if isinstance(option, click.Option))
    return {"--help", *(flag for option in options for flag in option.opts)}


COMMANDS = dict(commands(build()))
FLAGS = {flag for command in COMMANDS.values() for flag in flags_of(command)}


def without(*pages):
    """The manual apart from these pages, which have commands or codes of their own."""
    return reduce(lambda text, name: text.replace(page(name), ""), pages, MANUAL)


def test_every_public_name_hook_command_flag_and_code_is_documented():
    public = {
        *(name for module in (qedro_core, art30_emit, qedro_airflow) for name in module.__all__),
        *(name for name in vars(hookspecs) if name.startswith("qedro_")),
        *(name.split()[-1] for name in COMMANDS),
        *qedro_core.installed_formats(),
        *FLAGS,
        *EMIT_FLAGS,
        *DBT_NAMES,
        *all_codes(),
    }
    assert not {word for word in public if not re.search(rf"[`\s.]{re.escape(word)}(?![\w-])", MANUAL)}


def test_every_command_line_that_the_docs_show_has_such_a_command_and_flags():
    shown = re.findall(r"(?:^ *|`|\$ |&& |run: )(qedro [a-z][^`#|&\n]*)", without("plugins"), re.MULTILINE)
    assert len(shown) > 150
    for line in shown:
        name = max((name for name in COMMANDS if f"{line} ".startswith(f"{name} ")), key=len)
        assert name != "qedro", line
        assert set(re.findall(r"(?<= )--[\w-]+", line)) <= flags_of(COMMANDS[name]), line


def test_every_flag_in_the_reference_exists():
    assert set(re.findall(r"`(--[\w-]+)", page("command-line"))) <= FLAGS
    assert set(re.findall(r"(?m)^\| `(--[\w-]+)", page("art30-emit"))) <= EMIT_FLAGS


def test_the_dbt_package_has_the_macros_and_variables_that_the_docs_show():
    macros = "".join(
        path.read_text() for path in (ROOT / "integrations/dbt/qedro_dbt/art30/macros").iterdir()
    )
    assert [name for name in DBT_NAMES if not re.search(rf"(macro |var\(['\"]){name}\b", macros)] == []


def test_every_code_in_a_table_of_codes_exists():
    tables = re.findall(r"(?m)^\| Code \|.*\n((?:\|.*\n)+)", without("plugins", "pull-requests"))
    cells = (row.split("|")[1] for table in tables for row in table.splitlines())
    shown = {code for cell in cells for code in re.findall(r"`([a-z0-9-]+)`", cell)}
    assert len(shown) > 80
    assert shown <= all_codes()


def test_every_call_that_the_docs_show_takes_those_arguments():
    """They are written as `seal(sources, out=, key=)`. An argument with no `=` may be given in that place."""
    calls = re.findall(r"`(\w+)\(([\w=,\s]*)\)`", page("api") + page("plugins"))
    assert len(calls) > 40
    for name, written in calls:
        known = inspect.signature(getattr(hookspecs if name.startswith("qedro_") else qedro_core, name))
        taken = [*known.parameters, *(Options.__annotations__ if "options" in known.parameters else ())]
        arguments = written.replace(",", " ").split()
        in_order = [argument for argument in arguments if not argument.endswith("=")]
        assert in_order == taken[: len(in_order)], name
        assert {argument.rstrip("=") for argument in arguments} <= set(taken), name


def test_every_type_of_a_document_that_the_docs_show_exists():
    shown = re.findall(r"(?m)^\| `([A-Z]\w+)` \|", page("plugins"))
    assert len(shown) >= 10
    assert [name for name in shown if not hasattr(qedro_core.document, name)] == []


def keys_lacking(value, schema, definitions, path=""):
    """The keys of a JSON value that its schema does not describe."""
    for form in schema.get("anyOf", [schema]):
        form = definitions[form["$ref"].rpartition("/")[2]] if "$ref" in form else form
        if isinstance(value, list) and "items" in form:
            for item in value:
                yield from keys_lacking(item, form["items"], definitions, path)
        elif isinstance(value, dict) and "properties" in form:
            yield from (f"{path}.{key}" for key in value.keys() - form["properties"].keys())
            for key in value.keys() & form["properties"].keys():
                yield from keys_lacking(value[key], form["properties"][key], definitions, f"{path}.{key}")


@pytest.mark.parametrize("view", ["art30", "purposes", "deployer", "authority", "recipients", "dpia"])
def test_the_published_schema_has_every_key_of_0_2_0_that_the_changelog_does_not_name(view):
    with zipfile.ZipFile(DATA / "saved" / "seals-0.2.0" / f"two-rounds-{view}.zip") as seal:
        saved = json.loads(seal.read("seal/data/record.json"))
    changelog = (ROOT / "CHANGELOG.md").read_text()

    def lacking_in(name):
        schema = json.loads((ROOT / "schemas" / f"{name}.schema.json").read_text())
        return {path[1:] for path in keys_lacking(saved, schema, schema["$defs"])}

    gone = lacking_in(view.replace("art30", "record"))
    if view == "authority":  # The changelog sends those who read its internal keys to the view by purpose.
        gone = lacking_in("purposes") - ({"as_of", "fingerprint"} - gone)
    assert "scope.items.name" in gone
    assert {path for path in gone if f"`{path}`" not in changelog} == set()
