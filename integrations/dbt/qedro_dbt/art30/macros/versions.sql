{#- The view that dbt makes over the latest version of a model, which it calls a pointer. -#}

{#- The usual name of each such view, by its model's id. `by_default` is the project's flag, if that is known. -#}
{% macro version_views(ids, nodes, dbt_version, by_default) %}
  {% set release = modules.re.findall('[0-9]+', dbt_version or '')[:2] | map('int') | list %}
  {% set by_default = by_default if by_default is boolean else release >= [2] %}
  {% set views = {} %}
  {% for id in ids if release >= [1, 12] and id in nodes and nodes[id]['version'] | default(none) is not none %}
    {% set node = nodes[id] %}
    {% set written = node['config']['latest_version_pointer'] %}
    {% set pointer = written if written is mapping else {'enabled': written} %}
    {% if node['version'] | string == node['latest_version'] | string
      and (pointer['enabled'] if pointer['enabled'] is boolean else by_default) %}
      {% do views.update({id: (pointer['alias'] or '') | string | trim or node['name']}) %}
    {% endif %}
  {% endfor %}
  {% do return(views) %}
{% endmacro %}


{#- Adds the view to a model's outputs. It shows the model's table, and not what the model read. -#}
{% macro add_version_view(details, node, table, succeeded, invocation) %}
  {% set headers, name = invocation['facets'], invocation['version_views'][node['unique_id']] %}
  {% set view = {
    'namespace': table['namespace'],
    'name': art30.table_name(dict(node, alias=name)),
    'facets': dict(
      table['facets'] | items | rejectattr('0', 'eq', 'art30_exposures'),
      datasetType=dict(headers['dataset_type'], datasetType='VIEW'),
    ),
  } %}
  {% set entries = [] %}
  {% for output in details['outputs'] + [view] %}
    {% set inputs = [] %}
    {% for input in ([table] if loop.last else details['inputs']) %}
      {% do inputs.append({'type': 'DATASET', 'namespace': input['namespace'], 'name': input['name']}) %}
    {% endfor %}
    {% do entries.append({'type': 'DATASET', 'namespace': output['namespace'], 'name': output['name'], 'inputs': inputs}) %}
  {% endfor %}
  {% do details['outputs'].append(art30.overwritten(view, invocation) if succeeded else view) %}
  {% do details['job_facets'].update(lineage=dict(headers['lineage'], entries=entries)) %}
{% endmacro %}
