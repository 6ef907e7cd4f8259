-- What the roles in $1 can do besides reading tables, each with the statement that takes it from PUBLIC.
-- They count as able to use the schemas in $2. The functions in $3 are trusted.
WITH
roles AS (SELECT role::name FROM unnest($1::text[]) AS role),
relations AS (
    SELECT c.oid, relkind, nspname, format('%I.%I', nspname, relname) AS name
    FROM pg_class AS c JOIN pg_namespace AS n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND relpersistence <> 't'
),
-- The catalogs and functions that a fresh server keeps from PUBLIC.
restricted AS (
    SELECT classoid, objoid FROM pg_init_privs
    WHERE privtype = 'i' AND objsubid = 0 AND NOT EXISTS (SELECT FROM aclexplode(initprivs) WHERE grantee = 0)
),
functions AS (
    SELECT p.oid, pronamespace, nspname, proname, CASE
        WHEN ('pg_proc'::regclass::oid, p.oid) IN (TABLE restricted) THEN 'is for administrators'
        WHEN prosecdef THEN 'runs with its owner''s rights'
        WHEN probin = '$libdir/dblink' THEN 'opens other connections'
        WHEN proretset AND probin ~ 'pg_(stat_statements|stat_monitor|store_plans|show_plans|qualstats)$'
            THEN 'shows the queries of other readers'
        WHEN lanispl AND NOT lanpltrusted THEN 'is in an untrusted language'
        WHEN nspname = 'pg_catalog' AND proname = 'pg_logical_emit_message' AND current_setting('wal_level') = 'logical'
            THEN 'writes to replication, also in a transaction that is rolled back'
    END AS danger
    FROM pg_proc AS p JOIN pg_namespace AS n ON n.oid = pronamespace JOIN pg_language AS l ON l.oid = prolang
    WHERE prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype) AND prokind <> 'p'
),
powers (rank, what, revoke) AS (
    SELECT 1, format('has %s', attribute) || CASE WHEN rolname <> session_user THEN format(' through %I', rolname) ELSE '' END, NULL
    FROM pg_roles JOIN roles ON rolname = role, LATERAL (VALUES
        ('SUPERUSER', rolsuper), ('CREATEROLE', rolcreaterole), ('CREATEDB', rolcreatedb),
        ('REPLICATION', rolreplication), ('BYPASSRLS', rolbypassrls)
    ) AS attributes (attribute, is_set)
    WHERE is_set AND (rolname = session_user OR current_setting('is_superuser') = 'off')
UNION
    SELECT 2, format('can write to %s', name), format('REVOKE %s ON %s FROM PUBLIC;', rights, name)
    FROM relations, roles,
        LATERAL (SELECT CASE relkind WHEN 'S' THEN 'USAGE, UPDATE' ELSE 'INSERT, UPDATE, DELETE, TRUNCATE, TRIGGER' END) AS _ (rights)
    -- Everyone can update pg_settings, which is the same as SET.
    WHERE name <> 'pg_catalog.pg_settings' AND CASE relkind
        WHEN 'S' THEN has_sequence_privilege(role, oid, rights)
        ELSE has_table_privilege(role, oid, rights) OR has_any_column_privilege(role, oid, 'INSERT, UPDATE')
    END
UNION
    SELECT 3, format('is a member of %I', role), NULL FROM roles WHERE role ~ '^pg_'
UNION
    SELECT 4, format('owns %s', pg_describe_object(classid, objid, objsubid)), NULL
    FROM pg_shdepend JOIN pg_roles ON pg_roles.oid = refobjid JOIN roles ON rolname = role
    WHERE deptype = 'o' AND dbid IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
UNION
    SELECT 5, format('can create objects in the schema %I', nspname), format('REVOKE CREATE ON SCHEMA %I FROM PUBLIC;', nspname)
    FROM pg_namespace, roles WHERE nspname !~ '^pg_(toast_)?temp_' AND has_schema_privilege(role, oid, 'CREATE')
UNION
    SELECT 5, 'can create schemas', format('REVOKE CREATE ON DATABASE %I FROM PUBLIC;', current_database())
    FROM roles WHERE has_database_privilege(role, current_database(), 'CREATE')
UNION
    SELECT 6, format('can read %s', name), format('REVOKE SELECT ON %s FROM PUBLIC;', name)
    FROM relations JOIN restricted ON classoid = 'pg_class'::regclass AND objoid = oid, roles
    -- Some columns of pg_subscription are open to everyone.
    WHERE CASE name WHEN 'pg_catalog.pg_subscription' THEN has_column_privilege(role, oid, 'subconninfo', 'SELECT')
        ELSE has_any_column_privilege(role, oid, 'SELECT') END
UNION
    SELECT 7, format('can call %I.%I, which %s (`Options::trust_function` accepts that)', nspname, proname, danger),
        -- Monitoring goes on working, since its role may read every query anyway.
        CASE WHEN danger ~ 'other readers' THEN format(E'GRANT EXECUTE ON FUNCTION %s TO pg_read_all_stats;\n', name) ELSE '' END
            || format('REVOKE EXECUTE ON FUNCTION %s FROM PUBLIC;', name)
    FROM functions, roles, format('%I.%I(%s)', nspname, proname, pg_get_function_identity_arguments(oid)) AS name
    WHERE danger IS NOT NULL AND has_function_privilege(role, oid, 'EXECUTE')
        AND (nspname = ANY ($2::text[]) OR has_schema_privilege(role, pronamespace, 'USAGE'))
        AND NOT (nspname || '.' || proname = ANY ($3::text[]) OR proname = ANY ($3::text[]) AND pg_function_is_visible(oid))
UNION
    -- Any role can read and end its own connections. One that is just starting has no state or name yet.
    SELECT 8, format('could read and end the queries of another program that is connected as %I', usename), NULL
    FROM pg_stat_activity JOIN roles ON usename = role
    WHERE backend_type = 'client backend' AND state IS NOT NULL AND application_name <> current_setting('application_name')
)
SELECT what, revoke FROM powers ORDER BY rank, what ~ ' (pg_catalog|information_schema)\.', what
