-- Needs IMPORTED PRIVILEGES on the database SNOWFLAKE, and may be three hours behind. It lacks the tags that
-- a table inherits from its schema or database. It has not been run on a warehouse.
SELECT DISTINCT
  object_database || '.' || object_schema || '.' || object_name AS "table",
  column_name AS "column",
  tag_name || COALESCE('=' || NULLIF(tag_value, ''), '') AS "label"
FROM snowflake.account_usage.tag_references
WHERE object_deleted IS NULL
  AND (domain = 'COLUMN' OR domain ILIKE ANY ('%TABLE', '%VIEW'));
