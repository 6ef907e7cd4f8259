CREATE TABLE guarded_tools_sessions (
    id text PRIMARY KEY,
    version bigint NOT NULL,
    saved_at timestamptz NOT NULL,
    record text NOT NULL
);
INSERT INTO guarded_tools_sessions VALUES ('chat-7', 7, '2023-11-14 22:13:20.5+00', '{}');
CREATE TABLE guarded_tools_messages (
    session_id text NOT NULL REFERENCES guarded_tools_sessions (id) ON DELETE CASCADE,
    position bigint NOT NULL,
    message text NOT NULL,
    PRIMARY KEY (session_id, position)
);
INSERT INTO guarded_tools_messages VALUES ('chat-7', 0, 'one'), ('chat-7', 1, 'two');
