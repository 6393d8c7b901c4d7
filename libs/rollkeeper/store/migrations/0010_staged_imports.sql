-- An import of points that the lobby has not applied. Its names are stored already, and expire with it.
CREATE TABLE staged_imports (
    id        text PRIMARY KEY,
    events    bytea NOT NULL,
    name_ids  text[] NOT NULL,
    staged_at timestamptz NOT NULL DEFAULT now()
);
