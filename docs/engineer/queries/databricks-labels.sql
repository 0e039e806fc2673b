-- Run it as an administrator of the metastore, since it silently leaves out what the caller may not see. It
-- covers Unity Catalog alone, and lacks the tags of catalogs and schemas. It has not been run on a warehouse.
SELECT concat_ws('.', catalog_name, schema_name, table_name) AS `table`,
       CAST(NULL AS STRING) AS `column`,
       concat_ws('=', tag_name, nullif(tag_value, '')) AS `label`
FROM system.information_schema.table_tags
UNION ALL
SELECT concat_ws('.', catalog_name, schema_name, table_name), column_name,
       concat_ws('=', tag_name, nullif(tag_value, ''))
FROM system.information_schema.column_tags;
