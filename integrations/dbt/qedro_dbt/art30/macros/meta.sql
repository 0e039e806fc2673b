{#- Reads `meta`, which may hold anything that YAML can. Jinja cannot catch an error. -#}

{#- A node's own meta with keys in lower case, and (column, key, value) for each single value in it and
    in its columns'. One macro does it all, as dbt makes a call cost more than these loops. -#}
{% macro meta_of(node) %}
  {% set own, values = {}, [] %}
  {% for column, owner in [(none, node)] + (node['columns'] or {}) | items | list %}
    {% set configured = (owner['config'] or {})['meta'] %}
    {% if configured or owner['meta'] or (column is none and owner['source_meta']) %}
      {% set meta = own if column is none else {} %}
      {% set layers = [owner['source_meta'], owner['meta'] if owner['meta'] != configured, configured] %}
      {% for layer in layers if layer is mapping %}
        {% for key, given in layer | items %}
          {% do meta.update({key | string | lower: given}) %}
        {% endfor %}
      {% endfor %}
      {% for key, given in meta | items if key not in ['processing', 'purpose', 'legal_basis'] %}
        {% set several = given is not string and given is iterable and given is not mapping %}
        {% for value in (given if several else [given]) if value is not none %}
          {% do values.append((column, key, value)) %}
        {% endfor %}
      {% endfor %}
    {% endif %}
  {% endfor %}
  {% do return((own, values)) %}
{% endmacro %}


{#- What was written for the pair: a mapping, unless the user got that wrong. -#}
{% macro written_pair(meta) %}
  {% set nested = meta['processing'] | default(none) %}
  {% if nested is none %}
    {% do return({'purpose': meta.get('purpose'), 'legal_basis': meta.get('legal_basis')}) %}
  {% endif %}
  {% set parsed = fromjson(nested) if nested is string else none %}
  {% do return(parsed if parsed is mapping else nested) %}
{% endmacro %}


{#- The halves that were given, whether or not they are text. Blank is absent. -#}
{% macro given_halves(pair) %}
  {% set halves = {} %}
  {% for key in ['purpose', 'legal_basis'] if pair is mapping %}
    {% set value = pair[key] | default(none) %}
    {% if value is not none and value | string | trim %}
      {#- tojson fails on a date, and a list is as plainly not text as what it stands for. -#}
      {% do halves.update({key: value if value is string or value is integer else [value | string]}) %}
    {% endif %}
  {% endfor %}
  {% do return(halves) %}
{% endmacro %}


{#- Every plain value is sent, since only the record's vocabulary knows which keys classify. -#}
{% macro meta_tags(values) %}
  {% set tags = [] %}
  {% for column, key, value in values if value is string or value is not iterable or key in art30.classification_keys() %}
    {% set tag = {'key': key, 'value': value | lower if value is boolean else value | string, 'source': 'DBT_META'} %}
    {% do tags.append(dict(tag, field=column) if column else tag) %}
  {% endfor %}
  {% do return(tags) %}
{% endmacro %}


{#- dbt's own `tags` of each (column, node or column). One that is named like a classification key gets a
    prefix, or the record would read it as that key with the value "true". -#}
{% macro dbt_tags(tagged) %}
  {% set tags, classifying = [], art30.classification_keys() %}
  {% for column, owner in tagged %}
    {% for written in [owner['tags'], (owner['config'] or {})['tags']] if written %}
      {% for name in ([written] if written is string else written) if name | trim %}
        {% set key = name | trim %}
        {% set tag = {'key': 'dbt:' ~ key if key | lower in classifying else key, 'value': 'true', 'source': 'DBT'} %}
        {% do tag.update({'field': column} if column else {}) %}
        {% do tags.extend([] if tag in tags else [tag]) %}
      {% endfor %}
    {% endfor %}
  {% endfor %}
  {% do return(tags) %}
{% endmacro %}
