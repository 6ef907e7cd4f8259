CREATE TABLE guarded_tools_sessions (
    id TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    saved_at REAL NOT NULL,
    record TEXT NOT NULL
) STRICT;
INSERT INTO guarded_tools_sessions VALUES ('chat-7', 7, 1700000000.5, '{}');
CREATE TABLE guarded_tools_messages (
    session_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (session_id, position)
) STRICT;
CREATE TRIGGER guarded_tools_delete_messages AFTER DELETE ON guarded_tools_sessions
BEGIN
    DELETE FROM guarded_tools_messages WHERE session_id = old.id;
END;
INSERT INTO guarded_tools_messages VALUES ('chat-7', 0, 'one'), ('chat-7', 1, 'two');
