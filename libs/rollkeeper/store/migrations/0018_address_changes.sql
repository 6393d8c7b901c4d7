-- Counts the changes to how people and rooms are reached. What a feed's reader has looked up is good until it moves.
CREATE TABLE address_changes (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    count    bigint NOT NULL
) WITH (fillfactor = 10);

CREATE FUNCTION count_address_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO address_changes VALUES (true, 1) ON CONFLICT (only_row) DO UPDATE SET count = address_changes.count + 1;
    RETURN NULL;
END $$;

-- Deferred, so that the count is the last lock that a transaction takes, and can be part of no deadlock.
CREATE CONSTRAINT TRIGGER renamed_or_linked AFTER UPDATE ON accounts INITIALLY DEFERRED
    FOR EACH ROW WHEN ((old.name, old.person) <> (new.name, new.person)) EXECUTE FUNCTION count_address_change();
CREATE CONSTRAINT TRIGGER erased AFTER DELETE ON accounts INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION count_address_change();
CREATE CONSTRAINT TRIGGER erased AFTER DELETE ON rooms INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION count_address_change();
