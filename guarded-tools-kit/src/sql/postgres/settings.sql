-- Sets the transaction's time limit and zone, and gives both. $1 is the reader's limit in milliseconds.
WITH
timeout AS (
    SELECT least(nullif(setting::int, 0), $1) AS millis FROM pg_settings WHERE name = 'statement_timeout'
),
-- The driver asks for UTC, which overrules these settings. Only an administrator can read the server's own.
zone AS (
    SELECT substr(setting, length('timezone=') + 1) AS name
    FROM pg_db_role_setting, unnest(setconfig) AS setting
    WHERE setting ILIKE 'timezone=%'
        AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
        AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
    ORDER BY setrole = 0, setdatabase = 0 LIMIT 1
)
SELECT millis, set_config('timezone', coalesce((TABLE zone), 'UTC'), true), set_config('statement_timeout', millis::text, true)
FROM timeout
