{% macro producer() %}
  {% do return('urn:qedro:dbt:0.3.0') %}
{% endmacro %}


{% macro envelope() %}
  {% do return({
    'producer': art30.producer(),
    'schemaURL': 'https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent',
  }) %}
{% endmacro %}


{% macro job_namespace() %}
  {% do return(env_var('OPENLINEAGE_NAMESPACE', '') or 'dbt') %}
{% endmacro %}


{#- The two fields that open each kind of facet. -#}
{% macro facet_headers() %}
  {% set dbt_ol = 'https://github.com/OpenLineage/OpenLineage/tree/main/integration/common/openlineage/schema/' %}
  {% set schemas = {
    'processing': 'https://github.com/cordata-tech/qedro/blob/main/schemas/openlineage-art30-processing-facet.json',
    'exposures': 'https://github.com/cordata-tech/qedro/blob/main/integrations/dbt/qedro_dbt/art30/exposures-facet.json',
    'run': 'https://github.com/cordata-tech/qedro/blob/main/integrations/dbt/qedro_dbt/art30/run-facet.json',
    'dbt_node': dbt_ol ~ 'dbt-node-job-facet.json',
    'dbt_run': dbt_ol ~ 'dbt-run-run-facet.json',
  } %}
  {% for key, version, name in [
    ('assertions', '1-1-0', 'DataQualityAssertionsDatasetFacet'),
    ('code', '1-1-0', 'SourceCodeLocationJobFacet'),
    ('dataset_type', '1-0-1', 'DatasetTypeDatasetFacet'),
    ('extraction_error', '1-1-2', 'ExtractionErrorRunFacet'),
    ('job_type', '2-0-4', 'JobTypeJobFacet'),
    ('lifecycle', '1-0-1', 'LifecycleStateChangeDatasetFacet'),
    ('lineage', '1-0-0', 'LineageJobFacet'),
    ('ownership', '1-0-1', 'OwnershipJobFacet'),
    ('parent', '1-2-0', 'ParentRunFacet'),
    ('run_tags', '1-0-0', 'TagsRunFacet'),
    ('schema', '1-2-0', 'SchemaDatasetFacet'),
    ('tags', '1-0-0', 'TagsDatasetFacet'),
    ('test', '1-0-1', 'TestRunFacet'),
  ] %}
    {% set file = 'LineageFacet' if key == 'lineage' else name %}
    {% do schemas.update({key: 'https://openlineage.io/spec/facets/%s/%s.json#/$defs/%s' | format(version, file, name)}) %}
  {% endfor %}
  {% set headers = {} %}
  {% for key, schema in schemas.items() %}
    {% do headers.update({key: {'_producer': art30.producer(), '_schemaURL': schema}}) %}
  {% endfor %}
  {% do return(headers) %}
{% endmacro %}


{#- The run facets that all events of an invocation share. -#}
{% macro invocation_facets(invocation, headers) %}
  {% set facet = dict(headers['dbt_run'], invocation_id=invocation['id'], project_name=invocation['project']) %}
  {% do facet.update({'target_name': invocation['target']} if invocation['target'] else {}) %}
  {% do return(dict({'dbt_run': dict(facet, **art30.airflow_task())}, **art30.parent_facet(headers))) %}
{% endmacro %}


{% macro extraction_error(unknown, headers) %}
  {% set errors = [] %}
  {% for what in unknown %}
    {% do errors.append({'errorMessage': 'the art30 package cannot tell which tables this stands for', 'task': what}) %}
  {% endfor %}
  {% set count = errors | length %}
  {% do return({'extractionError': dict(headers['extraction_error'], totalTasks=count, failedTasks=count, errors=errors)}) %}
{% endmacro %}


{% macro job_facets(node, invocation) %}
  {% set headers, path = invocation['facets'], node['original_file_path'].replace('\\', '/') %}
  {% set facets = {
    'jobType': dict(headers['job_type'], processingType='BATCH', integration='DBT', jobType=node['resource_type'] | upper),
    'dbt_node': dict(headers['dbt_node'], unique_id=node['unique_id'], original_file_path=path),
  } %}
  {% if invocation['code'] %}
    {#- The commit pins an installed package too, but that package's files are not in it. -#}
    {% set file = {'path': path} if node['package_name'] == invocation['project'] else {} %}
    {% do facets.update(sourceCodeLocation=dict(headers['code'], **dict(invocation['code'], **file))) %}
  {% endif %}
  {% do return(facets) %}
{% endmacro %}


{#- A plain view holds no rows, so an erasure need not rebuild it. Any other materialization may hold some. -#}
{% macro with_type(dataset, node, invocation) %}
  {% set type = {
    'view': {'datasetType': 'VIEW'},
    'materialized_view': {'datasetType': 'VIEW', 'subType': 'MATERIALIZED'},
  }.get(node['config']['materialized'], {'datasetType': 'TABLE'}) %}
  {% set facet = dict(invocation['facets']['dataset_type'], **type) %}
  {% do return(dict(dataset, facets=dict(dataset['facets'], datasetType=facet))) %}
{% endmacro %}


{% macro overwritten(dataset, invocation) %}
  {% set change = dict(invocation['facets']['lifecycle'], lifecycleStateChange='OVERWRITE') %}
  {% do return(dict(dataset, facets=dict(dataset['facets'] or {}, lifecycleStateChange=change))) %}
{% endmacro %}


{#- The task that started dbt, given as namespace/job/run id, the way dbt-ol takes it. -#}
{% macro parent_facet(headers) %}
  {% set parent = modules.re.fullmatch('((?:\\w+://)?[^/]+)/(.+)/([^/]+)', env_var('OPENLINEAGE_PARENT_ID', '')) %}
  {% do return({'parent': dict(
    headers['parent'], job={'namespace': parent[1], 'name': parent[2]}, run={'runId': parent[3]}
  )} if parent else {}) %}
{% endmacro %}


{#- The Airflow task that started dbt, from the variables that Airflow sets. Nothing else links these
    events to a Cosmos seed task, whose own events do not name dbt's invocation. -#}
{% macro airflow_task() %}
  {% set task = {
    'dag_id': env_var('AIRFLOW_CTX_DAG_ID', ''),
    'task_id': env_var('AIRFLOW_CTX_TASK_ID', ''),
    'run_id': env_var('AIRFLOW_CTX_DAG_RUN_ID', ''),
    'try_number': env_var('AIRFLOW_CTX_TRY_NUMBER', ''),
  } %}
  {% do return({'airflow_task': task} if task.values() | reject | list == [] else {}) %}
{% endmacro %}


{#- Repository, commit and branch all come from one CI system: the first that names a commit. -#}
{% macro checked_out_code() %}
  {% for commit, address, branches in [
    ('GIT_COMMIT', ['GIT_URL'], ['GIT_BRANCH']),
    ('GITHUB_SHA', ['GITHUB_SERVER_URL', 'GITHUB_REPOSITORY'], ['GITHUB_HEAD_REF', 'GITHUB_REF_NAME']),
    ('CI_COMMIT_SHA', ['CI_PROJECT_URL'], ['CI_COMMIT_REF_NAME']),
    ('BUILD_SOURCEVERSION', ['BUILD_REPOSITORY_URI'], ['BUILD_SOURCEBRANCH']),
    ('BITBUCKET_COMMIT', ['BITBUCKET_GIT_HTTP_ORIGIN'], ['BITBUCKET_BRANCH']),
    ('CIRCLE_SHA1', ['CIRCLE_REPOSITORY_URL'], ['CIRCLE_BRANCH']),
    ('DBT_CLOUD_GIT_SHA', [], ['DBT_CLOUD_GIT_BRANCH']),
  ] if env_var(commit, '') %}
    {% set url = modules.re.sub('^[\\w.-]+@([\\w.-]+):/?', 'ssh://\\1/', art30.set_variables(address) | join('/')) %}
    {#- The facet must have a URL, also where only the commit is known. -#}
    {% set url = modules.re.sub('://.*@', '://', url) or 'urn:unknown' %}
    {% set code = {'type': 'git', 'url': url, 'version': env_var(commit)} %}
    {% for branch in art30.set_variables(branches)[:1] %}
      {% do code.update(branch=modules.re.sub('^refs/heads/', '', branch)) %}
    {% endfor %}
    {% do return(code) %}
  {% endfor %}
  {% do return(none) %}
{% endmacro %}


{% macro set_variables(names) %}
  {% set values = [] %}
  {% for name in names %}
    {% do values.append(env_var(name, '')) %}
  {% endfor %}
  {% do return(values | select | list) %}
{% endmacro %}
