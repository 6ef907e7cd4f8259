CREATE TABLE IF NOT EXISTS guarded_tools_messages (
    session_id text NOT NULL REFERENCES guarded_tools_sessions (id) ON DELETE CASCADE,
    position bigint NOT NULL,
    message text NOT NULL,
    PRIMARY KEY (session_id, position)
);
