-- An imported name, as typed names are compared.
ALTER TABLE names ADD COLUMN name_key text;
CREATE INDEX ON names (name_key COLLATE "C", code COLLATE "C") WHERE name_key IS NOT NULL;

-- The leaderboards' totals. They start empty, and the projector counts them when it starts.
DO $$ BEGIN
    IF to_regclass('views.results') IS NOT NULL AND to_regclass('views.totals') IS NULL THEN
        ALTER TABLE views.results ADD COLUMN counted boolean NOT NULL DEFAULT false;
        CREATE INDEX ON views.results (community COLLATE "C") WHERE NOT counted;
        CREATE TABLE views.totals (
            holder    text,
            season    integer,
            board     text,
            community text NOT NULL,
            points    bigint NOT NULL,
            wins      bigint NOT NULL,
            games     bigint NOT NULL,
            score     bigint GENERATED ALWAYS AS (
                CASE WHEN (points, wins, games) = (0, 0, 0) THEN NULL
                    WHEN board = ' hosts' THEN games ELSE points END
            ) STORED,
            PRIMARY KEY (holder, season, board)
        );
        CREATE INDEX ON views.totals (community COLLATE "C", season, board COLLATE "C",
            score DESC, points DESC, wins DESC) WHERE score IS NOT NULL;
        CREATE TABLE views.totals_counted (
            community text PRIMARY KEY,
            league    integer NOT NULL,
            office    integer NOT NULL
        );
    END IF;
END $$;
