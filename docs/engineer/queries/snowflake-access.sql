-- Needs IMPORTED PRIVILEGES on the database SNOWFLAKE, and may be three hours behind. It lacks shares and
-- secondary roles, and takes no account of masking or row policies. The Standard Edition has no
-- access_history, so leave out the second SELECT there. It has not been run on a warehouse.
WITH facts AS (
  SELECT g.grantee_name AS who,
         g.table_catalog || '.' || g.table_schema || '.' || g.name AS obj,
         a.act, NULL::date AS seen
  FROM snowflake.account_usage.grants_to_roles g
  CROSS JOIN (VALUES ('read'), ('write')) AS a (act)
  WHERE g.deleted_on IS NULL
    AND g.granted_on ILIKE ANY ('%TABLE', '%VIEW')
    AND IFF(a.act = 'read',
            g.privilege IN ('SELECT', 'OWNERSHIP'),
            g.privilege IN ('INSERT', 'UPDATE', 'DELETE', 'TRUNCATE', 'OWNERSHIP')
              AND g.granted_on ILIKE '%TABLE')
  UNION ALL
  SELECT q.role_name, REPLACE(o.value:"objectName"::string, '"', ''),
         IFF(k.key = 'modified', 'write', 'read'), MAX(h.query_start_time)::date
  FROM snowflake.account_usage.access_history h
  JOIN snowflake.account_usage.query_history q ON q.query_id = h.query_id,
       LATERAL FLATTEN(input => OBJECT_CONSTRUCT(
         'direct', h.direct_objects_accessed,
         'base', h.base_objects_accessed,
         'modified', h.objects_modified)) k,
       LATERAL FLATTEN(input => k.value) o
  WHERE q.role_name IS NOT NULL
    AND o.value:"objectDomain"::string ILIKE ANY ('%table', '%view')
  GROUP BY 1, 2, 3
)
SELECT DISTINCT who AS "role", obj AS "table", act AS "action", seen AS "last_seen"
FROM facts
WHERE obj IN (SELECT table_catalog || '.' || table_schema || '.' || table_name
              FROM snowflake.account_usage.tables WHERE deleted IS NULL);
