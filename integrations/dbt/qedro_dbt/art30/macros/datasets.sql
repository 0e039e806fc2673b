{#- Datasets are named as dbt-ol names them, so that the events of both describe one graph. -#}

{% macro dataset_namespace(connection) %}
  {% set chosen = env_var('DBT_ART30_NAMESPACE', '') %}
  {% set type = connection['type'] %}
  {% set host = connection['host'] or connection['server'] or connection['software_host'] %}
  {% if chosen %}
    {% do return(chosen) %}
  {% elif type == 'duckdb' and connection['path'] %}
    {#- A MotherDuck path may carry a token. -#}
    {% do return('duckdb://' ~ connection['path'].split('?')[0]) %}
  {% elif type == 'snowflake' and connection['account'] %}
    {% set parts = connection['account'].split('.') %}
    {% set implied = ['us-west-1', 'aws'][parts | length - 1:] %}
    {% do return('snowflake://' ~ (parts[0] if '-' in parts[0] else (parts + implied) | join('.'))) %}
  {% elif type == 'athena' and connection['region_name'] %}
    {% do return('awsathena://athena.%s.amazonaws.com' | format(connection['region_name'])) %}
  {% elif type == 'glue' and connection['region'] and (connection['role_arn'] or '').count(':') > 4 %}
    {% do return('arn:aws:glue:%s:%s' | format(connection['region'], connection['role_arn'].split(':')[4])) %}
  {% elif host %}
    {% set schemes = {'sqlserver': 'mssql', 'fabric': 'fabric-warehouse', 'watsonx_presto': 'presto'} %}
    {% set port = ':' ~ connection['port'] if connection['port'] and type != 'databricks' else '' %}
    {% do return(schemes.get(type, type) ~ '://' ~ host ~ port) %}
  {% endif %}
  {% do return(type) %}
{% endmacro %}


{% macro table_name(relation) %}
  {% set table = relation['identifier'] or relation['alias'] or relation['name'] %}
  {% do return([relation['database'], relation['schema'], table] | select | join('.')) %}
{% endmacro %}


{#- A node's meta, and its own table with its facets. Many nodes read one table, so `known` keeps both. -#}
{% macro look_up(node, invocation, known) %}
  {% set headers = invocation['facets'] %}
  {% set meta, values = art30.meta_of(node) %}
  {% set tags = art30.meta_tags(values) if values else [] %}
  {% set fields, tagged = [], [(none, node)] if node['tags'] or node['config']['tags'] else [] %}
  {% for name, column in (node['columns'] or {}) | items %}
    {% do fields.append({'name': name, 'type': column['data_type']} if column['data_type'] else {'name': name}) %}
    {% if column['tags'] or (column['config'] and column['config']['tags']) %}
      {% do tagged.append((name, column)) %}
    {% endif %}
  {% endfor %}
  {% set tags = tags + art30.dbt_tags(tagged) if tagged else tags %}
  {% set facets = {'tags': dict(headers['tags'], tags=tags)} if tags else {} %}
  {% if node['unique_id'] in invocation['exposures'] %}
    {% do facets.update(
      art30_exposures=dict(headers['exposures'], exposures=invocation['exposures'][node['unique_id']])
    ) %}
  {% endif %}
  {% set table = {'namespace': invocation['namespace'], 'name': art30.table_name(node), 'facets': facets} %}
  {% set found = {
    'meta': meta,
    'without_columns': table,
    'dataset': dict(table, facets=dict(facets, schema=dict(headers['schema'], fields=fields))) if fields else table,
  } %}
  {% do known.update({node['unique_id']: found}) %}
  {% do return(found) %}
{% endmacro %}


{#- The file that an `external` model of dbt-duckdb writes, with the tags and columns of the model's table. -#}
{% macro external_file(node, table, succeeded, invocation) %}
  {% set config, options = node['config'], {} %}
  {% for key, value in (config['options'] if config['options'] is mapping else {}) | items %}
    {% do options.update({key | string | lower: value}) %}
  {% endfor %}
  {% set suffix = '' if options['partition_by'] else '.' ~ (config['format'] or options['format'] or 'parquet') %}
  {% set root = invocation['external_root'] or 'EXTERNAL_ROOT' %}
  {% set location = (config['location'] or root ~ '/' ~ (node['alias'] or node['name']) ~ suffix) | string %}
  {#- The query of an address may hold a key. -#}
  {% set remote = modules.re.match('(?!file:)(\\w+://[^/?]+)/*([^?]*)', location) %}
  {% set file = {
    'namespace': modules.re.sub('://[^@]*:[^@]*@', '://', remote[1]) if remote else 'file',
    'name': (remote[2] or '/') if remote else modules.re.sub('^(file://|(\\./)+)', '', location),
    'facets': dict(table['facets'] | items | rejectattr('0', 'eq', 'art30_exposures')),
  } %}
  {#- A write of several files leaves those of earlier runs that it does not replace. -#}
  {% set is_one_file = not (options['partition_by'] or options['per_thread_output'] or options['file_size_bytes']) %}
  {% do return(art30.overwritten(file, invocation) if succeeded and is_one_file else file) %}
{% endmacro %}


{#- (unique id, dataset) for each table that a node read. To keep the logs small, only a source has its
    columns here, as it has no event of its own. -#}
{% macro inputs_of(node, nodes, invocation, known, unknown) %}
  {% set inputs, is_test = [], node['resource_type'] == 'test' %}
  {% for parent in art30.read_nodes(node, nodes, unknown) %}
    {% set form = 'dataset' if parent['resource_type'] == 'source' and not is_test else 'without_columns' %}
    {% set dataset = (known[parent['unique_id']] or art30.look_up(parent, invocation, known))[form] %}
    {% set deferred = parent['defer_relation'] and art30.is_deferred(parent) %}
    {% do inputs.append((
      parent['unique_id'], dict(dataset, name=art30.table_name(parent['defer_relation'])) if deferred else dataset
    )) %}
  {% endfor %}
  {% do return(inputs) %}
{% endmacro %}
