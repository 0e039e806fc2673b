{#- Each event of the nodes that ran, as {time, json}. -#}
{% macro run_events(results, nodes, invocation) %}
  {% set events = [] %}
  {% for pair in art30.event_pairs(results, nodes, invocation) %}
    {% do events.extend(pair) %}
  {% endfor %}
  {% do return(art30.rows_of(events)) %}
{% endmacro %}


{#- A START and a last event for each node that ran. Only the last has the datasets: logging costs by
    the byte, and smaller events let the logs reach back further. -#}
{% macro event_pairs(results, nodes, invocation) %}
  {% set invocation = dict(
    invocation,
    facets=art30.facet_headers(),
    code=art30.checked_out_code(),
    exposures=art30.exposures_by_node(nodes),
    group_owners=art30.group_owners(nodes),
  ) %}
  {% set shared = art30.invocation_facets(invocation, invocation['facets']) %}
  {% set envelope, job_namespace = art30.envelope(), art30.job_namespace() %}
  {% set pairs, known = [], {} %}
  {% for result in results if result['status'] not in ['skipped', 'no-op', 'reused'] %}
    {% set node = nodes[result['unique_id']] %}
    {% if node and (node['resource_type'] == 'test' or art30.is_activity(node)) %}
      {% set describe = art30.test_run if node['resource_type'] == 'test' else art30.node_run %}
      {% set details = describe(node, result, nodes, invocation, known) %}
      {% set id = art30.run_id(invocation['id'], node['unique_id']) %}
      {% set start = dict(
        envelope,
        eventType='START',
        eventTime=result['started'],
        run={'runId': id, 'facets': shared},
        job={'namespace': job_namespace, 'name': node['unique_id'], 'facets': details['job_facets']},
      ) %}
      {% set end = dict(
        start,
        eventType='COMPLETE' if result['status'] in ['success', 'pass', 'warn'] else 'FAIL',
        eventTime=result['ended'],
        run={'runId': id, 'facets': dict(shared, **details['run_facets']) if details['run_facets'] else shared},
        inputs=details['inputs'],
        outputs=details['outputs'],
      ) %}
      {% do pairs.append((start, end)) %}
    {% endif %}
  {% endfor %}
  {% do return(pairs) %}
{% endmacro %}


{#- The facets and datasets of a model, seed or snapshot. -#}
{% macro node_run(node, result, nodes, invocation, known) %}
  {% set headers = invocation['facets'] %}
  {% set own = known[node['unique_id']] or art30.look_up(node, invocation, known) %}
  {% set output = art30.with_type(own['dataset'], node, invocation) %}
  {% set replaced = result['status'] == 'success' and art30.replaces_table(node, invocation) %}
  {% set unknown = [] %}
  {% set details = {
    'job_facets': art30.job_facets(node, invocation),
    'run_facets': {},
    'inputs': art30.inputs_of(node, nodes, invocation, known, unknown) | map('last') | list,
    'outputs': [art30.overwritten(output, invocation) if replaced else output],
  } %}
  {% if node['config']['materialized'] == 'external' %}
    {% do details['outputs'].append(
      art30.external_file(node, own['dataset'], result['status'] == 'success', invocation)
    ) %}
  {% endif %}
  {% set view = (invocation['version_views'] or {}).get(node['unique_id'], node['alias']) %}
  {% if view != node['alias'] and view is none %}
    {% do unknown.append('the view of the latest version') %}
  {% elif view != node['alias'] %}
    {% do art30.add_version_view(details, node, own['dataset'], result['status'] == 'success', invocation) %}
  {% endif %}
  {% do details['run_facets'].update(art30.extraction_error(unknown, headers) if unknown else {}) %}
  {% set group = node['config']['group'] %}
  {% if own['meta']['owner'] or group %}
    {% set owners = art30.meta_owners(own['meta']['owner']) %}
    {% if group and not owners %}
      {% set owners = [{'name': invocation['group_owners'].get(group, group), 'type': 'DBT_GROUP'}] %}
    {% endif %}
    {% do details['job_facets'].update({'ownership': dict(headers['ownership'], owners=owners)} if owners else {}) %}
  {% endif %}
  {% set pair = art30.written_pair(own['meta']) %}
  {% set halves = art30.given_halves(pair) %}
  {% if halves and own['meta'].get('processing') is not none %}
    {% do details['job_facets'].update(processing=dict(headers['processing'], **halves)) %}
  {% elif halves or pair is not mapping %}
    {#- The facet is for a whole declaration, so anything else travels as dbt-ol would send it. -#}
    {% set tags = [] %}
    {% for key, value in (halves or {'processing': tojson(pair | string)}) | items %}
      {% do tags.append({'key': key, 'value': value if value is string else tojson(value), 'source': 'DBT_META'}) %}
    {% endfor %}
    {% do details['run_facets'].update(tags=dict(headers['run_tags'], tags=tags)) %}
  {% endif %}
  {% do return(details) %}
{% endmacro %}


{#- The same for a data test. Its assertion is named as dbt-ol names it, so that it counts once. -#}
{% macro test_run(test, result, nodes, invocation, known) %}
  {% set headers, generic = invocation['facets'], test['test_metadata'] or {} %}
  {% set column = (generic['kwargs'] or {})['column_name'] or test['column_name'] %}
  {#- dbt's `error` is a test whose query could not run, so it says nothing about the data. -#}
  {% set status = {'pass': 'pass', 'fail': 'fail', 'warn': 'fail'}.get(result['status'], 'error') %}
  {% set assertion = dict(
    {'column': column | string} if column else {},
    assertion=generic['name'] or test['name'],
    name=test['name'],
    success=status == 'pass',
    status=status,
    severity=test['config']['severity'] | default('error', true) | lower,
  ) %}
  {% set details = {
    'job_facets': art30.job_facets(test, invocation),
    'run_facets': {},
    'inputs': [],
    'outputs': art30.stored_failures(test, result, invocation),
  } %}
  {% set tested, unknown = art30.tested_ids(test, nodes), [] %}
  {% set asserted = {'dataQualityAssertions': dict(headers['assertions'], assertions=[assertion])} %}
  {% for id, dataset in art30.inputs_of(test, nodes, invocation, known, unknown) %}
    {% do details['inputs'].append(dict(dataset, inputFacets=asserted) if id in tested else dataset) %}
  {% endfor %}
  {% do details['run_facets'].update(art30.extraction_error(unknown, headers) if unknown else {}) %}
  {#- A test of an ephemeral model, or of no model, has no dataset to sit on. -#}
  {% if not details['inputs'] | selectattr('inputFacets') | list %}
    {% do details['run_facets'].update(test=dict(headers['test'], tests=[{
      'name': test['unique_id'],
      'type': assertion['assertion'],
      'status': status,
      'severity': assertion['severity'],
    }])) %}
  {% endif %}
  {% do return(details) %}
{% endmacro %}


{% macro stored_failures(test, result, invocation) %}
  {% if not art30.stores_failures(test, invocation) %}
    {% do return([]) %}
  {% endif %}
  {% set table = {'namespace': invocation['namespace'], 'name': art30.table_name(test)} %}
  {% do return([table if result['status'] == 'error' else art30.overwritten(table, invocation)]) %}
{% endmacro %}


{#- A version 3 UUID, so every route gives one run the same id. -#}
{% macro run_id(invocation_id, unique_id) %}
  {% set hex = local_md5(invocation_id ~ '/' ~ unique_id) %}
  {% do return([hex[:8], hex[8:12], '3' ~ hex[13:16], '8' ~ hex[17:20], hex[20:]] | join('-')) %}
{% endmacro %}
