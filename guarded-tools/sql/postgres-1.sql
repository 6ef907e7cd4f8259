CREATE TABLE IF NOT EXISTS guarded_tools_sessions (
    id text PRIMARY KEY,
    version bigint NOT NULL,
    saved_at timestamptz NOT NULL,
    record text NOT NULL
);
