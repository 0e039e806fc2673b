{#- This file and table.sql need a running dbt. `qedro` runs the other macros over saved artifacts too. -#}

{% macro on_run_start() %}
  {% if execute and flags.WHICH in art30.recorded_commands() %}
    {% set problems = art30.problems(selected_resources, art30.all_nodes(graph)) %}
    {% if problems %}
      {% set report = ('art30: declarations need attention\n' ~ problems | join('\n')) | indent(2) %}
      {% if art30.is_on(var('art30_enforce', false)) %}
        {% do exceptions.raise_compiler_error(report ~ '\nNothing was run, because art30_enforce is set.') %}
      {% endif %}
      {#- Not exceptions.warn: --warn-error would stop a run that nobody asked us to stop. -#}
      {% do log(report, info=true) %}
    {% endif %}
    {#- A bad table name must stop the run now, not lose its events afterwards. -#}
    {% do art30.events_table() %}
  {% endif %}
  {% do return('') %}
{% endmacro %}


{% macro on_run_end(results) %}
  {% if execute %}
    {% set events = [] %}
    {% if flags.WHICH in art30.recorded_commands() and not flags.EMPTY %}
      {% set events = art30.run_events(art30.node_results(results), art30.all_nodes(graph), {
        'id': invocation_id,
        'project': project_name,
        'target': target.name,
        'namespace': art30.dataset_namespace(target),
        'external_root': target.get('external_root'),
        'full_refresh': flags.FULL_REFRESH,
        'store_failures': flags.STORE_FAILURES,
      }) %}
    {% endif %}
    {% do art30.keep_on_disk(events) %}
    {% do art30.keep_in_table(events) %}
  {% endif %}
  {% do return('') %}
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
