"""`qedro dbt install`, `check`, `suggest` and `diff`."""

from pathlib import Path

import click

from qedro_core import Style, printable, render, write
from qedro_dbt.problems import Listing, counted, listing_options

_GATE_CLOSED = 3
_PLACE = click.Path(exists=True, path_type=Path)

_project = click.argument("project", default=".", type=_PLACE)
_config = click.option(
    "--config", metavar="FILE", help="The config. Default: qedro.yaml here, or else in the project."
)


@click.group()
def dbt() -> None:
    """Set up, check and classify a dbt project, and preview a change to it."""


@dbt.command("install")
@_project
def install_command(project: Path) -> None:
    """Copy the art30 package into a dbt project.

    PROJECT is the folder with dbt_project.yml, by default this one. Run it again to update the copy.
    """
    from qedro_dbt.install import install

    for path in install(project):
        click.echo(printable(f"wrote {path}"))
    click.echo("Next, run `dbt deps` in the project.")


@dbt.command("check")
@_project
@_config
@listing_options
def check_command(
    project: Path, config: str | None, baseline: str | None, out: str | None, every: bool
) -> None:
    """List the nodes whose declaration is missing or wrong.

    PROJECT is a folder in which `dbt parse` has run, by default this one, or a manifest.json.
    Exits with 3 if there are any that the baseline does not have.
    """
    from qedro_dbt.check import check
    from qedro_dbt.manifests import read_manifest

    listing = Listing("dbt", baseline=baseline, out=out, every=every)
    parsed = read_manifest(project)
    problems = check(parsed, config)
    new = listing.show(problems)
    warnings = sum(problem.is_warning for problem in new)
    total = counted(len(new) - warnings, "new problem" if baseline else "problem")
    total += f", {counted(warnings, 'warning')}" if warnings else ""
    click.echo(f"{counted(len(parsed.activities), 'node')} checked, {total}")
    listing.save(problems)
    if len(new) > warnings:
        raise click.exceptions.Exit(_GATE_CLOSED)


@dbt.command("suggest")
@_project
@_config
@click.option("--target", metavar="NAME", envvar="DBT_TARGET", help="The target that `dbt parse` was given.")
@click.option(
    "--profiles-dir",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    envvar="DBT_PROFILES_DIR",
    help="The folder with profiles.yml. Default: the project, or else ~/.dbt.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "markdown", "json"]),
    help="Default: text, or by the suffix of --out.",
)
@click.option("--out", metavar="FILE", help="Write this file, such as suggestions.xlsx.")
@click.option("--lang", metavar="CODE", help="The language of the suggestions, such as de or fr.")
def suggest_command(
    project: Path,
    config: str | None,
    target: str | None,
    profiles_dir: Path | None,
    format_name: str | None,
    out: str | None,
    lang: str | None,
) -> None:
    """Propose how to classify the unclassified tables, before anything has run.

    PROJECT is a folder in which `dbt parse` has run, by default this one, or a manifest.json.
    """
    from qedro_dbt.suggest.build import build_suggestions

    suggestions = build_suggestions(
        project, config=config, lang=lang, profiles_dir=profiles_dir, target=target
    )
    if out and out != "-":
        write(suggestions, out, format_name)
        click.echo(printable(f"wrote {out}"))
    else:
        click.echo(render(suggestions, format_name or "text"), nl=False)
    # The scope of the text has it, but the JSON has no place for it, and a file may be opened much later.
    if suggestions.warning and (out or format_name == "json"):
        click.echo(f"! {suggestions.warning}", err=True)


@dbt.command("diff")
@click.argument("base", type=_PLACE)
@click.argument("head", type=_PLACE)
@_config
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "markdown", "json"]),
    default="text",
    help="markdown fits a comment on a pull request, and is empty if nothing changes.",
)
@click.option("--lang", metavar="CODE", help="The language of the preview, such as de or fr.")
@click.option("--exit-code", is_flag=True, help="Exit with 3 if anything is listed.")
def diff_command(
    base: Path, head: Path, config: str | None, format_name: str, lang: str | None, exit_code: bool
) -> None:
    """Show what a change to a dbt project would do to the record, before anything runs.

    BASE and HEAD are each a folder in which `dbt parse` has run, or a manifest.json.
    """
    from qedro_dbt.preview.build import build_preview

    preview = build_preview(base, head, config)
    content = render(preview, format_name, Style(language=lang))
    if format_name == "markdown" and not preview.differs:
        click.echo("The record would not change, so there is no comment.", err=True)
    else:
        click.echo(content, nl=False)
    if exit_code and preview.differs:
        raise click.exceptions.Exit(_GATE_CLOSED)
