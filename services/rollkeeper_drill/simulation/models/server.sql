-- Run before the migrations. The search path puts these ahead of PostgreSQL's own, so all SQL tells virtual time.
CREATE FUNCTION instant(field integer) RETURNS timestamptz LANGUAGE sql STABLE
    RETURN to_timestamp(split_part(current_setting('simulation.clock'), ' ', field)::float8);
CREATE FUNCTION clock_timestamp() RETURNS timestamptz LANGUAGE sql STABLE RETURN instant(1);
CREATE FUNCTION now() RETURNS timestamptz LANGUAGE sql STABLE RETURN instant(2);
CREATE FUNCTION pg_postmaster_start_time() RETURNS timestamptz LANGUAGE sql STABLE RETURN instant(3);
CREATE FUNCTION gen_random_uuid() RETURNS uuid LANGUAGE sql STABLE
    RETURN md5(current_setting('simulation.clock'))::uuid;

-- A copy of every committed row, to which the database can be turned back.
CREATE SCHEMA saved;
CREATE TABLE saved.rows (name text, value text);
CREATE VIEW saved.tables AS
    SELECT name, (
        SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
        WHERE attrelid = name::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
    ) AS written
    FROM pg_tables, format('%I.%I', schemaname, tablename) AS name WHERE schemaname IN ('public', 'views') ORDER BY 1;

CREATE PROCEDURE saved.save() LANGUAGE plpgsql AS $$
DECLARE each text;
BEGIN
    TRUNCATE saved.rows;
    FOR each IN SELECT name FROM saved.tables LOOP
        EXECUTE format('INSERT INTO saved.rows SELECT %L, t::text FROM %1$s t', each);
    END LOOP;
END $$;

CREATE PROCEDURE saved.put_back() LANGUAGE plpgsql SET session_replication_role = replica AS $$
DECLARE each text; columns text;
BEGIN
    ALTER TABLE events DISABLE TRIGGER events_are_immutable;
    FOR each, columns IN TABLE saved.tables LOOP
        EXECUTE format('DELETE FROM %s', each);
        EXECUTE format('INSERT INTO %1$s (%2$s) OVERRIDING SYSTEM VALUE SELECT %2$s FROM (
                            SELECT t.* FROM saved.rows r, unnest(ARRAY[r.value::%1$s]) t WHERE r.name = %1$L) AS kept',
                       each, columns);
    END LOOP;
    ALTER TABLE events ENABLE ALWAYS TRIGGER events_are_immutable;
END $$;
