-- So that the resolver finds, as it starts, the schemas that games have pinned.
CREATE INDEX ON events (stream) WHERE type = 'rollkeeper.v1.SchemaPinned';
