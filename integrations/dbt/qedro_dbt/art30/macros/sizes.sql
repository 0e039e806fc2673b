{#- Keeps each event small enough for a warehouse's column. -#}

{#- Each event as {time, json}, or as several events of its run that together say the same. Redshift's widest
    text holds 65,535 bytes. -#}
{% macro rows_of(events, most=60000) %}
  {% set rows = [] %}
  {% for json in art30.each_as_json(events) %}
    {% set event = events[loop.index0] %}
    {% for part in ([json] if json | length <= most else art30.each_as_json(art30.split_event(event, most))) %}
      {% do rows.append({'time': event['eventTime'], 'json': part}) %}
    {% endfor %}
  {% endfor %}
  {% do return(rows) %}
{% endmacro %}


{#- With no ' the text is safe in SQL. With no *, any in a log is a secret that dbt blanked. It takes a list, as
    dbt makes each call of a macro cost more than its work. -#}
{% macro each_as_json(values) %}
  {% set texts = [] %}
  {% for value in values %}
    {% do texts.append(tojson(value) | replace("'", '\\u0027') | replace('*', '\\u002a')) %}
  {% endfor %}
  {% do return(texts) %}
{% endmacro %}


{% macro as_json(value) %}
  {% do return(art30.each_as_json([value])[0]) %}
{% endmacro %}


{#- A run's datasets and planned nodes add up over its events, so they move into RUNNING events. -#}
{% macro split_event(event, most) %}
  {% set job, run, header = event['job'], event['run'], art30.facet_headers()['run'] %}
  {% set carrier = {
    'producer': event['producer'],
    'schemaURL': event['schemaURL'],
    'eventType': 'RUNNING',
    'eventTime': event['eventTime'],
    'run': {'runId': run['runId']},
    'job': dict(job, facets=dict(job['facets'] | items | selectattr('0', 'eq', 'jobType'))),
  } %}
  {% set room = most - art30.as_json([carrier, header]) | length - 100 %}
  {% set parts, left_out = [], [] %}
  {% for side in ['inputs', 'outputs'] %}
    {% set pieces = [] %}
    {% for dataset in event[side] or [] %}
      {% do pieces.extend(art30.dataset_pieces(dataset, room, left_out)) %}
    {% endfor %}
    {% for group in art30.grouped(pieces, room, left_out, 'a dataset') %}
      {% do parts.append(dict(carrier, **{side: group})) %}
    {% endfor %}
  {% endfor %}
  {% set run_facets, job_facets = dict(run['facets'] or {}), dict(job['facets']) %}
  {% set own = run_facets.pop('art30_run', {}) %}
  {% for group in art30.grouped(own['planned'] or [], room, left_out, 'a node') %}
    {% do parts.append(dict(carrier, run=dict(carrier['run'], facets={'art30_run': dict(header, planned=group)}))) %}
  {% endfor %}
  {% set facets = [] %}
  {% for holder in [run_facets, job_facets] %}
    {% for key, facet in holder | items %}
      {% do facets.append({'holder': holder, 'key': key, 'size': art30.as_json({key: facet}) | length}) %}
    {% endfor %}
  {% endfor %}
  {% set free = namespace(size=room - 300) %}
  {% for facet in facets | sort(attribute='size') %}
    {% set free.size = free.size - facet['size'] %}
    {% if free.size < 0 %}
      {% do facet['holder'].pop(facet['key']) %}
      {% do left_out.append(facet['key']) %}
    {% endif %}
  {% endfor %}
  {% if left_out or own['left_out'] %}
    {% do run_facets.update(art30_run=dict(header, left_out=(left_out + (own['left_out'] or [])) | unique | list)) %}
  {% endif %}
  {% set rest = dict(
    carrier, eventType=event['eventType'], run=dict(run, facets=run_facets), job=dict(job, facets=job_facets)
  ) %}
  {% do return([rest] + parts if event['eventType'] == 'START' else parts + [rest]) %}
{% endmacro %}


{#- The dataset, or else copies of it that each have some of its tags, columns or exposures. -#}
{% macro dataset_pieces(dataset, room, left_out) %}
  {% if art30.as_json(dataset) | length + 2 <= room %}
    {% do return([dataset]) %}
  {% endif %}
  {% set lists = {'tags': 'tags', 'schema': 'fields', 'art30_exposures': 'exposures'} %}
  {% set pieces = [dict(dataset, facets=dict(dataset['facets'] | items | rejectattr('0', 'in', lists)))] %}
  {% for key, facet in dataset['facets'] | items if key in lists %}
    {% set empty = {'namespace': dataset['namespace'], 'name': dataset['name'], 'facets': {key: dict(facet, **{lists[key]: []})}} %}
    {% set space = room - art30.as_json(empty) | length - 2 %}
    {% set items = art30.shortened_tags(facet['tags'], space) if key == 'tags' else facet[lists[key]] %}
    {% for group in art30.grouped(items, space, left_out, key) %}
      {% do pieces.append(dict(empty, facets={key: dict(facet, **{lists[key]: group})})) %}
    {% endfor %}
  {% endfor %}
  {% do return(pieces) %}
{% endmacro %}


{#- A text that long is a note. One that classifies is never changed. -#}
{% macro shortened_tags(tags, room) %}
  {% set shortened, classifying = [], art30.classification_keys() %}
  {% for tag in tags %}
    {% set is_too_long = tag['key'] not in classifying and art30.as_json(tag) | length + 2 > room %}
    {% do shortened.append(dict(tag, value=tag['value'][:100] ~ '...') if is_too_long else tag) %}
  {% endfor %}
  {% do return(shortened) %}
{% endmacro %}


{#- The items in lists that each fit the room. For one that fits in none, `left_out` gets `name`. -#}
{% macro grouped(items, room, left_out, name) %}
  {% set groups, free = [], namespace(size=0) %}
  {% for json in art30.each_as_json(items) %}
    {% set item, size = items[loop.index0], json | length + 2 %}
    {% if size > room %}
      {% do left_out.append(name) %}
    {% else %}
      {% if size > free.size %}
        {% do groups.append([]) %}
        {% set free.size = room %}
      {% endif %}
      {% do groups[-1].append(item) %}
      {% set free.size = free.size - size %}
    {% endif %}
  {% endfor %}
  {% do return(groups) %}
{% endmacro %}
