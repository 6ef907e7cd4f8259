CREATE TABLE IF NOT EXISTS guarded_tools_messages (
    session_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (session_id, position)
) STRICT;
-- A foreign key would cascade only on the connections that have foreign keys switched on.
CREATE TRIGGER IF NOT EXISTS guarded_tools_delete_messages AFTER DELETE ON guarded_tools_sessions
BEGIN
    DELETE FROM guarded_tools_messages WHERE session_id = old.id;
END;
