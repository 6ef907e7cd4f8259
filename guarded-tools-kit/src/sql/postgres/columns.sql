-- Each column of the database's own tables and views. $1 has the roles whose grants count.
SELECT
    nspname::text AS schema,
    relname::text AS table,
    pg_table_is_visible(c.oid) AS is_on_path,
    c.oid::regclass::text AS quoted_table,
    CASE WHEN relispartition
        THEN ARRAY(SELECT relid::text FROM pg_partition_ancestors(c.oid) WHERE relid <> c.oid) ELSE '{}'
    END AS parents,
    attname::text AS column,
    quote_ident(attname) AS quoted_column,
    format_type(atttypid, atttypmod) AS kind,
    has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, attnum, 'SELECT')
        -- An extension's view, such as pg_stat_statements, is closed by revoking its function.
        AND (extension.objid IS NULL OR NOT EXISTS (
            SELECT FROM pg_rewrite AS rule
            JOIN pg_depend AS used ON used.classid = 'pg_rewrite'::regclass AND used.objid = rule.oid
            WHERE ev_class = c.oid AND used.refclassid = 'pg_proc'::regclass
                AND NOT has_function_privilege(used.refobjid, 'EXECUTE')
        )) AS is_readable,
    -- What an extension shows to everyone, such as PostGIS's `spatial_ref_sys`, counts as a catalog.
    NOT (extension.objid IS NOT NULL AND has_table_privilege('public', c.oid, 'SELECT'))
        AND EXISTS (SELECT FROM unnest($1::text[]) AS role WHERE has_column_privilege(role, c.oid, attnum, 'SELECT'))
        AS is_granted
FROM pg_class AS c
JOIN pg_namespace AS n ON n.oid = relnamespace
JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
LEFT JOIN pg_depend AS extension
    ON extension.classid = 'pg_class'::regclass AND extension.objid = c.oid AND extension.deptype = 'e'
WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^(pg_|information_schema$)'
ORDER BY nspname, relname, attnum
