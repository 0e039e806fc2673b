{#- This file and table.sql need a running dbt. `qedro` runs the other macros over saved artifacts too. -#}

{% macro on_run_start() %}
  {% if execute and flags.WHICH in art30.recorded_commands() %}
    {% set nodes = art30.all_nodes(graph) %}
    {% set unknown = [] %}
    {% set problems = art30.problems(art30.faults(selected_resources, nodes, unknown), nodes) %}
    {% if problems %}
      {% set report = ('art30: declarations need attention\n' ~ problems | join('\n')) | indent(2) %}
      {% if art30.is_on(var('art30_enforce', false)) %}
        {% do exceptions.raise_compiler_error(report ~ '\nNothing was run, because art30_enforce is set.') %}
      {% endif %}
      {#- Not exceptions.warn: --warn-error would stop a run that nobody asked us to stop. -#}
      {% do log(report, info=true) %}
    {% endif %}
    {% for line in art30.problems(art30.unknown_dependencies(selected_resources, nodes) if unknown else [], nodes) %}
      {% do log('art30: ' ~ line, info=true) %}
    {% endfor %}
    {#- A bad table name must stop the run now, not lose its events afterwards. -#}
    {% set table, invocation = art30.events_table(), art30.this_invocation() %}
    {% set rows = art30.invocation_rows('START', art30.planned_nodes(selected_resources, nodes, invocation), invocation) %}
    {% if rows and not flags.EMPTY %}
      {% do art30.log_invocation('start', rows) %}
      {% if table is not none and art30.sql_is_run() %}
        {% do art30.keep_start_in_table(rows, table) %}
      {% endif %}
    {% endif %}
  {% endif %}
  {% do return('') %}
{% endmacro %}


{% macro on_run_end(results) %}
  {% if execute %}
    {% set events, end = [], [] %}
    {% if flags.WHICH in art30.recorded_commands() and not flags.EMPTY and art30.sql_is_run() %}
      {% set nodes, ran, invocation = art30.all_nodes(graph), art30.node_results(results), art30.this_invocation() %}
      {% do invocation.update(version_views=art30.version_views_made(ran, nodes)) %}
      {% set events = art30.run_events(ran, nodes, invocation) %}
      {% set planned = art30.planned_nodes(selected_resources, nodes, invocation, only_one=true) %}
      {% set end = art30.invocation_rows('COMPLETE', planned, invocation) %}
    {% endif %}
    {% do art30.keep_on_disk(events) %}
    {% if end %}
      {% do art30.log_invocation('end', end) %}
    {% endif %}
    {#- The end comes last, as some warehouses keep the first batches when a later one fails. -#}
    {% do art30.keep_in_table(events + end, had_start=end | length > 0) %}
  {% endif %}
  {% do return('') %}
{% endmacro %}


{% macro this_invocation() %}
  {% do return({
    'id': invocation_id,
    'started': run_started_at.strftime('%Y-%m-%dT%H:%M:%S.%fZ'),
    'project': project_name,
    'target': target.name,
    'namespace': art30.dataset_namespace(target),
    'external_root': target.get('external_root'),
    'full_refresh': flags.FULL_REFRESH,
    'store_failures': flags.STORE_FAILURES,
  }) %}
{% endmacro %}


{#- To get the models' SQL, Cosmos's async mode runs dbt with a connection that executes nothing and returns no
    rows. Other warehouses than these are not asked, as some refuse a SELECT without FROM. -#}
{% macro sql_is_run() %}
  {% do return(
    target.type not in ['bigquery', 'databricks', 'duckdb', 'postgres', 'redshift', 'snowflake', 'spark', 'trino']
    or run_query('select 1 as n').rows | length > 0
  ) %}
{% endmacro %}


{#- As version_views, with the names that a project's macro gives. None for a view that cannot be found. -#}
{% macro version_views_made(ran, nodes) %}
  {% set by_default = invocation_args_dict.get('latest_version_pointer_enabled_by_default') %}
  {% set views = art30.version_views(ran | map(attribute='unique_id'), nodes, dbt_version, by_default) %}
  {% for result in ran if result['unique_id'] in views %}
    {% set node = nodes[result['unique_id']] %}
    {% set pointer = node['config']['latest_version_pointer'] %}
    {% set name = views[node['unique_id']] if generate_latest_version_pointer_alias is undefined
      else generate_latest_version_pointer_alias((pointer['alias'] if pointer is mapping) or none, node) | trim %}
    {% set is_missing = result['status'] == 'success' and not adapter.get_relation(node['database'], node['schema'], name) %}
    {% do views.update({node['unique_id']: none if is_missing else name}) %}
  {% endfor %}
  {% do return(views) %}
{% endmacro %}


{#- dbt's times are UTC without saying so. A node that failed early has none. -#}
{% macro node_results(results) %}
  {% set now = modules.datetime.datetime.now(modules.pytz.utc) %}
  {% set iso = '%Y-%m-%dT%H:%M:%S.%fZ' %}
  {% set plain = [] %}
  {% for result in results %}
    {% set starts = result.timing | map(attribute='started_at') | select | list %}
    {% set ends = result.timing | map(attribute='completed_at') | select | list %}
    {% do plain.append({
      'unique_id': result.node.unique_id,
      'status': result.status | string,
      'started': (starts | min if starts else run_started_at).strftime(iso),
      'ended': (ends | max if ends else now).strftime(iso),
    }) %}
  {% endfor %}
  {% do return(plain) %}
{% endmacro %}


{#- Whether ref() led to another environment's table, by the rule that dbt itself applies. -#}
{% macro is_deferred(node) %}
  {% do return(invocation_args_dict['defer'] and (
    (invocation_args_dict['favor_state'] and node['unique_id'] not in selected_resources)
    or adapter.get_relation(node['database'], node['schema'], node['alias']) is none
  )) %}
{% endmacro %}


{#- One log entry, which rotation never splits. The count tells a reader whether it is whole. -#}
{% macro keep_on_disk(events) %}
  {% set lines = events | map(attribute='json') | list %}
  {% do log((['art30: %d events of invocation %s' | format(lines | length, invocation_id)] + lines) | join('\n')) %}
  {% if lines %}
    {% do write(lines | join('\n') ~ '\n') %}
  {% endif %}
{% endmacro %}


{% macro log_invocation(moment, events) %}
  {% do log('art30: %s of invocation %s %s' | format(moment, invocation_id, events | map(attribute='json') | join(' '))) %}
{% endmacro %}
