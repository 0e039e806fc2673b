{#- The owners in `meta.owner`, which is a name, a mapping with a name or an email, or a list of those. -#}
{% macro meta_owners(written) %}
  {% set owners = [] %}
  {% for owner in ([written] if written is string or written is mapping or written is not iterable else written) %}
    {% set name = (owner['name'] or owner['email']) if owner is mapping else owner %}
    {% if name is string and name | trim %}
      {% do owners.append({'name': name | trim, 'type': 'DBT_META'}) %}
    {% endif %}
  {% endfor %}
  {% do return(owners) %}
{% endmacro %}


{#- The name of each group's owner, by the group's name. A group whose owner has no name is left out. -#}
{% macro group_owners(nodes) %}
  {% set owners = {} %}
  {% for group in nodes.values() if group['resource_type'] == 'group' and (group['owner'] or {})['name'] %}
    {% do owners.update({group['name']: group['owner']['name']}) %}
  {% endfor %}
  {% do return(owners) %}
{% endmacro %}
