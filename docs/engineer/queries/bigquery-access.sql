-- Put in your own project, region and dataset. Needs roles/bigquery.metadataViewer and
-- roles/bigquery.resourceViewer. Run it for each dataset, and join the results into one file. It lacks custom
-- roles, and the roles that are granted on the project, a folder, the organisation or a single table. Their
-- holders appear only if they ran a job in this project in the last 180 days. It has not been run on a
-- warehouse.
WITH live AS (
  SELECT CONCAT(table_catalog, '.', table_schema, '.', table_name) AS obj
  FROM `my-project`.my_dataset.INFORMATION_SCHEMA.TABLES
), bindings AS (
  SELECT grantee, privilege_type
  FROM `my-project`.`region-eu`.INFORMATION_SCHEMA.OBJECT_PRIVILEGES
  WHERE object_name = 'my_dataset'
), done AS (
  SELECT user_email, creation_time, referenced_tables, destination_table
  FROM `my-project`.`region-eu`.INFORMATION_SCHEMA.JOBS
  WHERE state = 'DONE' AND error_result IS NULL
), used AS (
  SELECT user_email, creation_time, 'read' AS act,
         CONCAT(r.project_id, '.', r.dataset_id, '.', r.table_id) AS obj
  FROM done, UNNEST(referenced_tables) AS r
  UNION ALL
  SELECT user_email, creation_time, 'write',
         CONCAT(destination_table.project_id, '.', destination_table.dataset_id,
                '.', destination_table.table_id)
  FROM done
)
SELECT REGEXP_REPLACE(grantee, r'^(user|serviceAccount):', '') AS `role`,
       obj AS `table`, act AS `action`, CAST(NULL AS DATE) AS `last_seen`
FROM bindings CROSS JOIN live CROSS JOIN UNNEST(['read', 'write']) AS act
WHERE privilege_type IN ('roles/bigquery.dataEditor', 'roles/bigquery.dataOwner', 'roles/bigquery.admin')
   OR (privilege_type = 'roles/bigquery.dataViewer' AND act = 'read')
UNION DISTINCT
SELECT user_email, obj, act, DATE(MAX(creation_time))
FROM used JOIN live USING (obj)
GROUP BY 1, 2, 3;
