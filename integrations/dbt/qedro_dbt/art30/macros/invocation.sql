{#- The invocation as a run of its own. dbt runs no end hook when it is killed, so a start with no end is all
    that shows it. -#}

{#- The selected nodes that write data, each with its table. -#}
{% macro planned_nodes(selected, nodes, invocation, only_one=false) %}
  {% set planned = [] %}
  {% for id in selected | sort if id in nodes and not (only_one and planned) %}
    {% set is_test = nodes[id]['resource_type'] == 'test' %}
    {% if (art30.stores_failures(nodes[id], invocation) if is_test else art30.is_activity(nodes[id])) %}
      {% do planned.append({'node': id, 'namespace': invocation['namespace'], 'name': art30.table_name(nodes[id])}) %}
    {% endif %}
  {% endfor %}
  {% do return(planned) %}
{% endmacro %}


{#- The START and the COMPLETE both have the time of the start, so that no window and no export parts them. -#}
{% macro invocation_rows(type, planned, invocation) %}
  {% set headers = art30.facet_headers() %}
  {% set facets = dict(
    art30.invocation_facets(invocation, headers),
    art30_run=dict(headers['run'], planned=planned if type == 'START' else []),
  ) %}
  {% do return(art30.rows_of([dict(
    art30.envelope(),
    eventType=type,
    eventTime=invocation['started'],
    run={'runId': art30.run_id(invocation['id'], 'invocation'), 'facets': facets},
    job={
      'namespace': art30.job_namespace(),
      'name': 'invocation.' ~ invocation['project'],
      'facets': {'jobType': dict(headers['job_type'], processingType='BATCH', integration='DBT', jobType='JOB')},
    },
  )]) if planned else []) %}
{% endmacro %}
