-- Shared data files were kept as they were imported, with their notes and comments, where no forgetting reached them.
DELETE FROM texts WHERE starts_with(code, 'community:') AND person = '';

-- The members' names that stand in a community's data files, which each order in a board game reads.
CREATE INDEX ON names (code) WHERE starts_with(id, 'm');
