-- Forgetting an account touches nothing that others said before it came.
ALTER TABLE accounts ADD created_at timestamptz NOT NULL DEFAULT 'epoch';
ALTER TABLE accounts ALTER created_at SET DEFAULT now();

-- As the browser made it.
ALTER TABLE web_lines ADD message_id text;
CREATE UNIQUE INDEX ON web_lines (account, message_id);
