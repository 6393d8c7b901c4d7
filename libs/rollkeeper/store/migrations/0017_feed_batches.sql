-- A row of a feed now holds a run of messages: a MessagePack array of `feeds.Outgoing`. Each older row holds its one.
CREATE FUNCTION pg_temp.packed(value text) RETURNS bytea LANGUAGE sql
    RETURN '\xdb'::bytea || int4send(length(convert_to(value, 'UTF8'))) || convert_to(value, 'UTF8');
CREATE FUNCTION pg_temp.packed(value boolean) RETURNS bytea LANGUAGE sql
    RETURN CASE WHEN value THEN '\xc3'::bytea ELSE '\xc2' END;

ALTER TABLE feed_messages ALTER message TYPE bytea USING
    '\x919d'::bytea || pg_temp.packed(adapter) || pg_temp.packed(code) || '\xd2'::bytea || int4send(version)
    || pg_temp.packed(community) || pg_temp.packed(recipient) || pg_temp.packed(to_room)
    || '\xc6'::bytea || int4send(length(message)) || message
    || pg_temp.packed(game_over) || pg_temp.packed(home) || pg_temp.packed(team) || pg_temp.packed(members)
    || pg_temp.packed(talk) || pg_temp.packed(said_in_channel);
DROP FUNCTION pg_temp.packed(text), pg_temp.packed(boolean);

-- `position` is now the last message's. `recipient` and `home` are the first's, and find the web chat's history.
ALTER TABLE feed_messages RENAME message TO messages;
ALTER TABLE feed_messages
    ADD size integer NOT NULL DEFAULT 1,
    -- Compressing would take longer than all the rest of a write.
    ALTER messages SET STORAGE EXTERNAL,
    DROP code, DROP version, DROP part, DROP community, DROP to_room,
    DROP game_over, DROP team, DROP members, DROP talk, DROP said_in_channel;
