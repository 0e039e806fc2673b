"""One HTML file that works offline, requests nothing, and reads well without its script."""

from base64 import b64encode
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any

from qedro_core.formats.base import Format, Style
from qedro_core.formats.parts.cells import legend_of, longest_bar, words
from qedro_core.model import document as doc
from qedro_core.model.printing import capitalised
from qedro_core.wording import current_language, say

_TEMPLATES = Path(__file__).with_name("templates")


def render(document: doc.Document, style: Style) -> bytes:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined
    from markupsafe import Markup

    from qedro_core.formats.parts.markup import cell_html, css_text
    from qedro_core.formats.parts.page import Page

    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Callable[[Any], str]] = {
        "cell": lambda cell: Markup(cell_html(cell)),
        "label": lambda text: Markup(cell_html(capitalised(text))),
        "words": words,
        "css": lambda text: Markup(css_text(text)),
    }
    environment.filters |= filters
    environment.tests |= {
        kind.__name__: _instance_test(kind) for kind in (doc.Table, doc.Facts, doc.Diagram, doc.Verbatim)
    }
    script = (_TEMPLATES / "page.js").read_text(encoding="utf-8")
    page = environment.get_template("page.html").render(
        document=document,
        page=Page(document),
        mark=style.mark,
        legend=legend_of(document),
        say=say,
        longest_bar=longest_bar,
        language=current_language().code,
        css=Markup((_TEMPLATES / "page.css").read_text(encoding="utf-8")),
        script=Markup(script),
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )
    return page.encode()


def _instance_test(kind: type) -> Any:
    return lambda value: isinstance(value, kind)


FORMAT = Format("html", (".html", ".htm"), render)
