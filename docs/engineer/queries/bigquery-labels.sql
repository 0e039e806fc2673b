-- Put in your own project and region. Needs roles/bigquery.metadataViewer. It gives the tables' labels, each
-- key=value in a column's description, and the policy tags by their ids. For those by name, use a catalogue
-- of the type bigquery. It has not been run on a warehouse.
SELECT CONCAT(table_catalog, '.', table_schema, '.', table_name) AS `table`,
       CAST(NULL AS STRING) AS `column`,
       RTRIM(REPLACE(pair, '", "', '='), '=') AS `label`
FROM `my-project`.`region-eu`.INFORMATION_SCHEMA.TABLE_OPTIONS,
     UNNEST(REGEXP_EXTRACT_ALL(option_value, r'STRUCT\("([^)]*)"\)')) AS pair
WHERE option_name = 'labels'
UNION ALL
SELECT CONCAT(table_catalog, '.', table_schema, '.', table_name), field_path, pair
FROM `my-project`.`region-eu`.INFORMATION_SCHEMA.COLUMN_FIELD_PATHS,
     UNNEST(REGEXP_EXTRACT_ALL(description, r'[\w-]+=[\w-]+(?:\.[\w-]+)*')) AS pair
UNION ALL
SELECT CONCAT(table_catalog, '.', table_schema, '.', table_name), field_path,
       CONCAT('policy_tag=', tag)
FROM `my-project`.`region-eu`.INFORMATION_SCHEMA.COLUMN_FIELD_PATHS,
     UNNEST(policy_tags) AS tag;
