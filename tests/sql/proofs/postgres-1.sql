CREATE TABLE guarded_tools_sessions (
    id text PRIMARY KEY,
    version bigint NOT NULL,
    saved_at timestamptz NOT NULL,
    record text NOT NULL
);
INSERT INTO guarded_tools_sessions VALUES ('chat-7', 7, '2023-11-14 22:13:20.5+00', '{}');
