-- So that the lobby finds bans and forgettings without reading other events.
CREATE INDEX ON events (partition, position)
    WHERE type IN ('rollkeeper.v1.StaffActed', 'rollkeeper.v1.PersonForgotten');

-- Earlier ones have been carried out, so their reader starts at the end of the log.
INSERT INTO checkpoints (reader, log, partition, position)
SELECT 'removals', log, partition, position FROM heads WHERE log = 'lobby';
