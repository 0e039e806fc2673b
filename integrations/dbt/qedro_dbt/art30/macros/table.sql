{#- The table is a stored format: later releases must read what this one wrote. Never change a column. -#}

{% macro events_table() %}
  {% set name = var('art30_events_table', none) %}
  {% if not art30.is_on(name) %}
    {% do return(none) %}
  {% elif name is not string or not modules.re.fullmatch('(?!(?i:true)$)(([\\w-]+\\.)?\\w+\\.)?\\w+', name) %}
    {% do exceptions.raise_compiler_error(
      'art30: the var art30_events_table must be a name such as audit.art30_events, not %r' | format(name)
    ) %}
  {% endif %}
  {% set parts = name.split('.') %}
  {% set database, schema, table = [target.database, target.schema][:3 - parts | length] + parts %}
  {% do return(api.Relation.create(database=database, schema=schema, identifier=table, type='table')) %}
{% endmacro %}


{#- A table that plainly cannot take the row must not cost the models. The end hook then gets the error. -#}
{% macro keep_start_in_table(events, table) %}
  {% do art30.create_events_table(table) %}
  {% set columns = art30.column_widths(table) %}
  {% if 'event_time' in columns and 'event_json' in columns %}
    {% do art30.insert_events(events, table, columns) %}
  {% else %}
    {% do log('art30: %s does not show the columns event_time and event_json to this user' | format(table), info=true) %}
  {% endif %}
{% endmacro %}


{#- dbt's cache still takes a table for missing after the start hook has made it. -#}
{% macro keep_in_table(events, had_start) %}
  {% set table = art30.events_table() if events else none %}
  {% if table is not none %}
    {% if not had_start %}
      {% do art30.create_events_table(table) %}
    {% endif %}
    {% do art30.insert_events(events, table, art30.column_widths(table)) %}
  {% endif %}
{% endmacro %}


{#- The most characters that each column takes, or 0 where the adapter names no limit. -#}
{% macro column_widths(table) %}
  {% set columns = {} %}
  {% for column in adapter.get_columns_in_relation(table) %}
    {% do columns.update({column.name | lower: column.char_size | int}) %}
  {% endfor %}
  {% do return(columns) %}
{% endmacro %}


{% macro create_events_table(table) %}
  {% if load_relation(table) is none %}
    {% do art30.take_turns() %}
    {% if not adapter.check_schema_exists(table.database, table.schema) %}
      {% do adapter.create_schema(table) %}
    {% endif %}
    {% if not (art30.take_turns() and art30.column_widths(table)) %}
      {% call statement('art30_create') %}
        {{ art30.create_statement(table) }}
      {% endcall %}
    {% endif %}
    {% do adapter.commit() %}
  {% endif %}
{% endmacro %}


{#- Cosmos starts several first invocations at once, and PostgreSQL fails all but one that create the same thing.
    True if the others now wait for this transaction, which dbt does not begin in a hook. -#}
{% macro take_turns() %}
  {% if target.type == 'postgres' %}
    {% call statement('art30_lock') %} begin; select pg_advisory_xact_lock(30) {% endcall %}
  {% endif %}
  {% do return(target.type == 'postgres') %}
{% endmacro %}


{#- dbt's own macro knows each warehouse's dialect, but it is made for models. On some warehouses it replaces a
    table that another invocation has just made. It also applies what the project sets for all models, such
    as a contract or an expiry, and on Athena it empties the table's location. -#}
{% macro create_statement(table) %}
  {#- dbt's text type holds 256 bytes on Redshift, and 8,000 on SQL Server. -#}
  {% set text = 'varchar(max)' if target.type in ['redshift', 'sqlserver'] else dbt.type_string() %}
  {% set columns = '(event_time %s, event_json %s)' | format(text, text) %}
  {% if target.type in ['bigquery', 'databricks', 'redshift', 'snowflake', 'spark', 'trino'] %}
    {% do return('create table if not exists %s %s' | format(table, columns)) %}
  {% elif config.model is undefined or config.model.config.extra or config.model.config.contract.enforced
    or 'unique' not in target.get('s3_data_naming', 'unique') %}
    {% do return('create table %s %s' | format(table, columns)) %}
  {% endif %}
  {% do return(dbt.get_create_table_as_sql(false, table, dbt.get_empty_subquery_sql(
    "select cast('' as %s) as event_time, cast('' as %s) as event_json" | format(text, text)
  ))) %}
{% endmacro %}


{% macro insert_events(events, table, columns) %}
  {#- Some warehouses read a backslash in a literal as an escape, and some by a setting. So ask. -#}
  {% set backslash = '\\' if run_query('select ' ~ dbt.length("'\\\\'") ~ ' as n')[0][0] == 2 else '\\\\' %}
  {% set values, width = [], columns.get('event_json', 0) %}
  {% for event in events %}
    {% for row in (art30.rows_of([fromjson(event.json)], width) if 4000 <= width < event.json | length else [event]) %}
      {% do values.append("('%s', '%s')" | format(row.time, row.json.replace('\\', backslash))) %}
    {% endfor %}
  {% endfor %}
  {% for batch in art30.batches(values) %}
    {% call statement('art30_insert') %}
      insert into {{ table }} (event_time, event_json) values
      {{ batch | join(',\n') }}
    {% endcall %}
  {% endfor %}
  {% do adapter.commit() %}
{% endmacro %}


{#- Athena takes a statement of 262,144 bytes, and dbt adds a comment to each. -#}
{% macro batches(values) %}
  {% set batches, free = [], namespace(size=0) %}
  {% for value in values %}
    {% if value | length + 2 > free.size %}
      {% do batches.append([]) %}
      {% set free.size = 240000 %}
    {% endif %}
    {% do batches[-1].append(value) %}
    {% set free.size = free.size - value | length - 2 %}
  {% endfor %}
  {% do return(batches) %}
{% endmacro %}


{% macro export_events(since=none) %}
  {% set table = art30.events_table() %}
  {% if table is none %}
    {% do exceptions.raise_compiler_error('art30: set the var art30_events_table to the table that holds the events') %}
  {% elif load_relation(table) is none %}
    {% do exceptions.raise_compiler_error('art30: %s does not exist; the next dbt build creates it' | format(table)) %}
  {% elif since is not none and not modules.re.fullmatch('[0-9]{4}-[01][0-9]-[0-3][0-9]', since | string) %}
    {% do exceptions.raise_compiler_error('art30: since must be a date such as 2026-07-01, not %r' | format(since)) %}
  {% endif %}
  {% set query %}
    select event_json from {{ table }} where event_time >= '{{ since or 0 }}' order by event_time
  {% endset %}
  {% for row in run_query(query) %}
    {% do print(row[0]) %}
  {% endfor %}
{% endmacro %}
