{#- The entries of the facet `art30_exposures`, by the id of each node whose table an exposure uses. -#}
{% macro exposures_by_node(nodes) %}
  {% set by_node = {} %}
  {% for exposure in nodes.values() | selectattr('resource_type', 'eq', 'exposure') | sort(attribute='unique_id') %}
    {% set entry = art30.exposure_entry(exposure) %}
    {% for parent in art30.read_nodes(exposure, nodes) %}
      {% do by_node.setdefault(parent['unique_id'], []).append(entry) %}
    {% endfor %}
  {% endfor %}
  {% do return(by_node) %}
{% endmacro %}


{#- Qedro's config has these keys in the plural, so an exposure may too. -#}
{% macro exposure_entry(exposure) %}
  {% set meta = art30.meta_of(exposure)[0] %}
  {% set entry = {'name': exposure['name']} %}
  {% for key, spellings in [
    ('recipient', ['recipient', 'recipients']), ('transfer', ['transfer', 'transfers']), ('residency', ['residency'])
  ] %}
    {% set given = [] %}
    {% for spelling in spellings if meta.get(spelling) is not none %}
      {% set value = art30.json_safe(meta[spelling]) %}
      {% do given.extend([value] if value is string or value is mapping or value is boolean else value) %}
    {% endfor %}
    {% do entry.update({key: given[0] if given | length == 1 else given} if given else {}) %}
  {% endfor %}
  {% do return(entry) %}
{% endmacro %}


{#- The value with its numbers and dates as text, since tojson fails on a date. -#}
{% macro json_safe(value) %}
  {% if value is string or value is boolean %}
    {% do return(value) %}
  {% elif value is mapping %}
    {% set members = {} %}
    {% for key, member in value | items if member is not none %}
      {% do members.update({key | string: art30.json_safe(member)}) %}
    {% endfor %}
    {% do return(members) %}
  {% elif value is iterable %}
    {% set members = [] %}
    {% for member in value if member is not none %}
      {% do members.append(art30.json_safe(member)) %}
    {% endfor %}
    {% do return(members) %}
  {% endif %}
  {% do return(value | string) %}
{% endmacro %}
