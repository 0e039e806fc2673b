{#- All that the macros read of dbt's graph or of a manifest, by unique id. -#}
{% macro all_nodes(graph) %}
  {% set nodes = {} %}
  {% for kind in ['nodes', 'sources', 'functions', 'exposures', 'groups', 'metrics', 'semantic_models', 'saved_queries'] %}
    {% do nodes.update(graph[kind] or {}) %}
  {% endfor %}
  {% do return(nodes) %}
{% endmacro %}


{#- An ephemeral model is pasted into its readers: it neither runs nor is a dataset. -#}
{% macro is_activity(node) %}
  {% do return(
    node['resource_type'] in ['model', 'seed', 'snapshot'] and node['config']['materialized'] != 'ephemeral'
  ) %}
{% endmacro %}


{#- With store_failures, a test copies the failing rows into a table of its own. -#}
{% macro stores_failures(test, invocation) %}
  {% set stores = test['config']['store_failures'] %}
  {% do return(stores if stores is boolean else invocation['store_failures']) %}
{% endmacro %}


{#- The nodes whose tables a node reads, looking through what has no table. The list `unknown` gets the id of
    each dependency that is neither. -#}
{% macro read_nodes(node, nodes, unknown=none) %}
  {% set queue = (node['depends_on'] or {})['nodes'] | default([], true) | unique(case_sensitive=true) | list %}
  {% set found = [] %}
  {% for id in queue %}
    {% set parent = nodes.get(id, {}) %}
    {% if parent['resource_type'] in ['function', 'metric', 'semantic_model', 'saved_query']
      or (parent['config'] or {})['materialized'] == 'ephemeral' %}
      {% do queue.extend((parent['depends_on'] or {})['nodes'] | unique(case_sensitive=true) | reject('in', queue) | list) %}
      {#- dbt leaves a function's sources out of its dependencies. -#}
      {% for source, table in parent['sources'] or [] if parent['resource_type'] == 'function' %}
        {% set ids = nodes.values() | selectattr('source_name', 'eq', source) | selectattr('name', 'eq', table)
          | map(attribute='unique_id') | list %}
        {% do queue.extend((ids or ['source.%s.%s' | format(source, table)]) | reject('in', queue) | list) %}
      {% endfor %}
    {% elif parent['resource_type'] in ['model', 'seed', 'snapshot', 'source'] %}
      {% do found.append(parent) %}
    {% elif unknown is not none %}
      {% do unknown.append(id) %}
    {% endif %}
  {% endfor %}
  {% do return(found) %}
{% endmacro %}


{#- The ids of the nodes that a test is about. A relationships test reads one more. -#}
{% macro tested_ids(test, nodes) %}
  {% if test['attached_node'] %}
    {% do return([test['attached_node']]) %}
  {% endif %}
  {% set parents = test['depends_on']['nodes'] | default([], true) | select('in', nodes) | list %}
  {#- dbt attaches no test to a source, but passes source('name', 'table') as the model. -#}
  {% set model = ((test['test_metadata'] or {})['kwargs'] or {})['model'] | string %}
  {% for id in parents if "source('%s', '%s')" | format(nodes[id]['source_name'], nodes[id]['name']) in model %}
    {% do return([id]) %}
  {% endfor %}
  {% do return(parents) %}
{% endmacro %}


{% macro replaces_table(node, invocation) %}
  {% set config = node['config'] %}
  {% if config['materialized'] in ['table', 'view', 'seed', 'external'] %}
    {% do return(true) %}
  {% endif %}
  {% set full_refresh = config['full_refresh'] if config['full_refresh'] is boolean else invocation['full_refresh'] %}
  {% do return(full_refresh and config['materialized'] in ['incremental', 'materialized_view']) %}
{% endmacro %}
