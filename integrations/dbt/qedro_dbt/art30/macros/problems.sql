{#- One line for each (unique id, fault). -#}
{% macro problems(faults, nodes) %}
  {% set lines = [] %}
  {% for id, fault in faults %}
    {% do lines.append(art30.id_and_files(nodes[id]) ~ ': ' ~ fault) %}
  {% endfor %}
  {% do return(lines) %}
{% endmacro %}


{% macro id_and_files(node) %}
  {% set files = [node['original_file_path'], (node['patch_path'] or '').split('://')[-1]] %}
  {% do return('%s (%s)' | format(node['unique_id'], files | select | unique | join(', '))) %}
{% endmacro %}


{#- (unique id, fault) for each dependency of these nodes or exposures that the package cannot follow. -#}
{% macro unknown_dependencies(selected, nodes) %}
  {% set faults = [] %}
  {% for id in selected | sort if id in nodes %}
    {% set unknown = [] %}
    {% do art30.read_nodes(nodes[id], nodes, unknown) %}
    {% for dependency in unknown %}
      {% do faults.append((id, 'depends on %s, and the art30 package cannot tell which tables that reads' | format(dependency))) %}
    {% endfor %}
  {% endfor %}
  {% do return(faults) %}
{% endmacro %}


{#- (unique id, fault) for each fault of the selected nodes, and of the datasets that they read. `unknown`
    is as for read_nodes. -#}
{% macro faults(selected, nodes, unknown=none) %}
  {% set bases, keys = art30.legal_bases(), art30.classification_keys() %}
  {% set involved = {} %}
  {% for id in selected if id in nodes and art30.is_activity(nodes[id]) %}
    {% for parent in art30.read_nodes(nodes[id], nodes, unknown) if parent['unique_id'] not in involved %}
      {% do involved.update({parent['unique_id']: false}) %}
    {% endfor %}
    {% do involved.update({id: true}) %}
  {% endfor %}
  {% set faults, placeholders = [], {} %}
  {% for id, runs in involved | dictsort %}
    {% set meta, values = art30.meta_of(nodes[id]) %}
    {% for fault in (art30.pair_faults(meta, bases, placeholders) if runs else []) + art30.classification_faults(values, keys) %}
      {% do faults.append((id, fault)) %}
    {% endfor %}
  {% endfor %}
  {% do return(faults) %}
{% endmacro %}


{#- `placeholders` remembers which purposes are one, as many nodes share a purpose. -#}
{% macro pair_faults(meta, bases, placeholders) %}
  {% set pair = art30.written_pair(meta) %}
  {% if pair is not mapping %}
    {% do return(['processing must be a mapping of purpose and legal_basis, not %r' | format(pair)]) %}
  {% endif %}
  {% set halves = art30.given_halves(pair) %}
  {% set faults = [] if halves else ['no purpose and no legal_basis'] %}
  {% for key in ['purpose', 'legal_basis'] %}
    {% if halves and key not in halves %}
      {% do faults.append('no ' ~ key) %}
    {% elif halves and halves[key] is not string %}
      {% do faults.append('%s must be text, not %r' | format(key, pair[key])) %}
    {% elif halves and key == 'legal_basis' and halves[key] | trim not in bases %}
      {% do faults.append('unknown legal_basis %r; use one of %s' | format(halves[key], bases | join(', '))) %}
    {% elif halves and key == 'purpose' %}
      {% if halves[key] not in placeholders %}
        {% do placeholders.update({halves[key]: art30.is_placeholder(halves[key])}) %}
      {% endif %}
      {% do faults.extend([art30.placeholder_fault(halves[key])] if placeholders[halves[key]] else []) %}
    {% endif %}
    {% if key in meta and meta[key] is not none and meta[key] != pair.get(key) %}
      {% do faults.append('%s %r is ignored, because processing is set too' | format(key, meta[key])) %}
    {% endif %}
  {% endfor %}
  {% if halves and meta.get('processing') is none %}
    {% do faults.append(
      'flat keys are no evidence, as each is inherited by itself; if these two belong together, write  '
      ~ 'processing: {purpose: %s, legal_basis: %s}' | format(
        art30.as_yaml(halves.get('purpose', 'TODO')), art30.as_yaml(halves.get('legal_basis', 'TODO'))
      )
    ) %}
  {% endif %}
  {% for key in pair if key not in ['purpose', 'legal_basis'] %}
    {% do faults.append('processing takes only purpose and legal_basis, not %r' | format(key)) %}
  {% endfor %}
  {#- Under a misspelt key, a model's own pair would give way to its folder's unnoticed. -#}
  {% for key, value in meta | items if key != 'processing' and value is mapping %}
    {% if ('legal_basis' in value or 'purpose' in value) and (key.startswith('pr') or not halves) %}
      {% do faults.append('%r is not read; did you mean processing?' | format(key)) %}
    {% endif %}
  {% endfor %}
  {% do return(faults) %}
{% endmacro %}


{% macro as_yaml(value) %}
  {% do return(value if value is string and modules.re.fullmatch('[^\\W\\d][\\w -]*\\w', value) else tojson(value)) %}
{% endmacro %}


{% macro placeholder_fault(purpose) %}
  {% do return('the purpose %r is a placeholder, which the record takes for no purpose' | format(purpose)) %}
{% endmacro %}


{#- The plain cases of the record's rule. `qedro dbt check` asks the record itself, and so finds a few more. -#}
{% macro is_placeholder(purpose) %}
  {% set patterns, re = art30.placeholder_patterns(), modules.re %}
  {% set text = namespace(plain=purpose[:2000].casefold().split() | join(' ')) %}
  {% for accented, plain in [('ä', 'ae'), ('ö', 'oe'), ('ü', 'ue'), ('[àâ]', 'a'), ('[éèê]', 'e')] %}
    {% set text.plain = re.sub(accented, plain, text.plain) %}
  {% endfor %}
  {% for form in [text.plain, text.plain.strip('.!?()[]"\' '), re.sub('[-_]', ' ', text.plain)] %}
    {% if re.fullmatch(patterns['whole'], form) or re.search(patterns['anywhere'], form) %}
      {% do return(true) %}
    {% endif %}
  {% endfor %}
  {% do return(re.search('(?<![\\w-])TODO(?![\\w-])', purpose) is not none) %}
{% endmacro %}


{% macro classification_faults(values, keys) %}
  {% set faults = [] %}
  {% for column, key, value in values if key not in keys or value is not string %}
    {% set place = 'column %r: ' | format(column) if column else '' %}
    {% if key not in keys %}
      {% set letters = key | replace('_', '') | replace('-', '') | replace(' ', '') | replace('ies', 'y') %}
      {% for meant in keys if letters in [meant | replace('_', ''), meant | replace('_', '') ~ 's'] %}
        {% do faults.append(place ~ '%r is not read; did you mean %s?' | format(key, meant)) %}
      {% endfor %}
    {% elif value is boolean %}
      {% do faults.append(place ~ '%s is %s to YAML; put the value in quotes' | format(key, value | lower)) %}
    {% elif value is iterable %}
      {% do faults.append(place ~ '%s must be text or a list of texts, not %r' | format(key, value)) %}
    {% endif %}
  {% endfor %}
  {% do return(faults | unique(case_sensitive=true) | list) %}
{% endmacro %}
