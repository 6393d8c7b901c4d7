-- When the platform gave the account its `role`, or staff withdrew that.
ALTER TABLE accounts ADD vouched_at timestamptz NOT NULL DEFAULT 'epoch';

-- So that a file or a setting that still holds one cannot bring it back.
CREATE TABLE revoked_tokens (digest bytea PRIMARY KEY);
