-- The database's present unbroken run. store/epochs.py explains it.
CREATE TABLE epoch (
    only_row   boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    id         bytea NOT NULL,
    -- What `running_copy` gave, and when a service last looked.
    copy       text NOT NULL,
    seen_at    timestamptz NOT NULL,
    -- Counts the looks, so that a service can tell that one of its own has been undone.
    looks      bigint NOT NULL DEFAULT 1,
    -- New feed messages get higher positions than this, which no earlier epoch can have reached.
    feed_floor bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 10);

-- Differs after a restart, on another server, and in a database that was loaded from a dump.
CREATE FUNCTION running_copy() RETURNS text LANGUAGE sql STABLE
    RETURN extract(epoch FROM pg_postmaster_start_time())::text || ' ' || pg_relation_filepath('heads');

CREATE FUNCTION is_unbroken(run epoch) RETURNS boolean LANGUAGE sql
    RETURN run.copy = running_copy() AND abs(extract(epoch FROM clock_timestamp() - run.seen_at)) < 15;
