-- Run it as an administrator of the metastore, since it silently leaves out what the caller may not see. It
-- needs the system schema access, and covers Unity Catalog alone. It lacks administrators, access by a
-- storage path and Delta Sharing. It has not been run on a warehouse.
WITH live AS (
  SELECT concat_ws('.', table_catalog, table_schema, table_name) AS obj, table_owner, table_type
  FROM system.information_schema.tables
  WHERE table_catalog <> 'system' AND table_schema <> 'information_schema'
), held AS (
  SELECT grantee AS who, concat_ws('.', table_catalog, table_schema, table_name) AS obj,
         replace(privilege_type, ' ', '_') AS priv
  FROM system.information_schema.table_privileges
  UNION ALL
  SELECT table_owner, obj, 'ALL_PRIVILEGES' FROM live
), facts AS (
  SELECT who, obj, 'read' AS act, CAST(NULL AS DATE) AS seen
  FROM held WHERE priv IN ('SELECT', 'ALL_PRIVILEGES')
  UNION ALL
  SELECT who, obj, 'write', NULL
  FROM held JOIN live USING (obj)
  WHERE priv IN ('MODIFY', 'ALL_PRIVILEGES') AND table_type NOT LIKE '%VIEW'
  UNION ALL
  SELECT created_by, source_table_full_name, 'read', max(event_date)
  FROM system.access.table_lineage GROUP BY 1, 2
  UNION ALL
  SELECT created_by, target_table_full_name, 'write', max(event_date)
  FROM system.access.table_lineage GROUP BY 1, 2
)
SELECT DISTINCT coalesce(who, 'unknown') AS `role`, obj AS `table`,
       act AS `action`, seen AS `last_seen`
FROM facts JOIN live USING (obj);
