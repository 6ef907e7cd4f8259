CREATE TABLE IF NOT EXISTS guarded_tools_sessions (
    id TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    saved_at REAL NOT NULL,
    record TEXT NOT NULL
) STRICT;
