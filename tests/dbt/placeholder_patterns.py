"""Writes the record's words for a placeholder into the dbt package, which cannot import them."""

import json

from qedro_core.documents.words.lists import any_of
from qedro_dbt.macros import PACKAGE

PATH = PACKAGE / "macros" / "placeholder_patterns.sql"


def macro():
    whole = "|".join(any_of("answers", kind) for kind in ("placeholder", "prompts", "none", "templates"))
    return f"""{{#- Written by `make schemas` from the record's word lists. -#}}
{{% macro placeholder_patterns() %}}
  {{% do return({{
    'whole': {json.dumps(f"{whole}|true|yes|nan")},
    'anywhere': {json.dumps(any_of("answers", "unfinished"))},
  }}) %}}
{{% endmacro %}}
"""


if __name__ == "__main__":
    PATH.write_text(macro())
