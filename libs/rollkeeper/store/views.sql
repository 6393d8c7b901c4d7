-- The read models. Nothing here is migrated: `rollkeeper rebuild` makes it all again from the log.
CREATE SCHEMA {schema};

CREATE TABLE {schema}.games (
    code      text PRIMARY KEY,
    game      text NOT NULL,
    -- The id of a text, for a game that is hosted by hand. It may be empty.
    theme     text NOT NULL DEFAULT '',
    community text NOT NULL,
    room      text NOT NULL,
    -- The other rooms that follow it.
    followers text[] NOT NULL,
    host      text NOT NULL,
    opened_at timestamptz NOT NULL,
    ended_at  timestamptz,
    -- Played in a campaign, so it shares its room with others.
    shared    boolean NOT NULL,
    live      boolean NOT NULL,
    stage     text NOT NULL,
    phase     integer NOT NULL,
    -- The game's own code failed, so only what all games share is being followed.
    parked    boolean NOT NULL,
    -- Its rules kept failing, so it takes no command but `abort`.
    quarantined boolean NOT NULL,
    -- The table as of this event: seats, parties, orders and clock.
    version   integer NOT NULL,
    format    text NOT NULL,
    state     bytea NOT NULL
) WITH (fillfactor = 70);
CREATE INDEX ON {schema}.games (host) WHERE live;
CREATE INDEX ON {schema}.games (community, live, opened_at);
CREATE INDEX ON {schema}.games (community, live, opened_at) WHERE shared;
CREATE INDEX ON {schema}.games (community, ended_at) WHERE NOT live;
CREATE INDEX ON {schema}.games (community, ended_at) WHERE NOT live AND shared;
-- A room's dice are a row here too, but are never live, and have no row in `rooms`.
CREATE INDEX ON {schema}.games (room) WHERE game = 'room-dice';

-- Each room's games: its own, and those that it follows.
CREATE TABLE {schema}.rooms (
    code      text,
    room      text,
    live      boolean NOT NULL,
    opened_at timestamptz NOT NULL,
    PRIMARY KEY (code, room)
);
CREATE INDEX ON {schema}.rooms (room, live, opened_at);

-- Who sits in which live game, for routing private messages.
CREATE TABLE {schema}.seats (
    code    text,
    seat    integer,
    person  text NOT NULL,
    is_out  boolean NOT NULL,
    PRIMARY KEY (code, seat)
);
CREATE INDEX ON {schema}.seats (person);

CREATE TABLE {schema}.rolls (
    code       text,
    number     integer,
    sides      integer NOT NULL,
    face       integer NOT NULL,
    seat       integer NOT NULL,
    -- The roller's. Both are empty for the table, and the person for an NPC.
    name_id    text NOT NULL,
    person     text NOT NULL,
    purpose    text NOT NULL,
    rule       text NOT NULL,
    commitment bytea NOT NULL,
    salt       bytea NOT NULL,
    link_index integer NOT NULL,
    link       bytea NOT NULL,
    -- For a `roll` or a `pick`, the id of the text behind its salt.
    message    text NOT NULL,
    PRIMARY KEY (code, number)
);
CREATE INDEX ON {schema}.rolls (person) WHERE person <> '';

-- Each person who held a seat when a game finished. Seat 0 is the host of a game by hand, unless they also played.
CREATE TABLE {schema}.results (
    code      text,
    seat      integer,
    person    text NOT NULL,
    community text NOT NULL,
    game      text NOT NULL,
    won       boolean NOT NULL,
    ranked    boolean NOT NULL,
    ended_at  timestamptz NOT NULL,
    -- What its points depend on. Place 0 is none, and `sharing` counts the seats in the place.
    by_hand   boolean NOT NULL DEFAULT false,
    players   integer NOT NULL DEFAULT 1,
    place     integer NOT NULL DEFAULT 0,
    sharing   integer NOT NULL DEFAULT 1,
    -- Whether it is in `totals` yet.
    counted   boolean NOT NULL DEFAULT false,
    PRIMARY KEY (code, seat)
);
CREATE INDEX ON {schema}.results (community, ended_at);
CREATE INDEX ON {schema}.results (person);
CREATE INDEX ON {schema}.results (community COLLATE "C") WHERE NOT counted;

-- What each person, or imported name, has on each leaderboard. See read_models/totals.py.
CREATE TABLE {schema}.totals (
    holder    text,
    season    integer,
    board     text,
    community text NOT NULL,
    points    bigint NOT NULL,
    wins      bigint NOT NULL,
    games     bigint NOT NULL,
    -- Hosting may well be worth no points, so hosts are ranked by their games. Whoever has nothing is not listed.
    score     bigint GENERATED ALWAYS AS (
        CASE WHEN (points, wins, games) = (0, 0, 0) THEN NULL WHEN board = ' hosts' THEN games ELSE points END
    ) STORED,
    PRIMARY KEY (holder, season, board)
);
CREATE INDEX ON {schema}.totals (community COLLATE "C", season, board COLLATE "C", score DESC, points DESC, wins DESC)
    WHERE score IS NOT NULL;

-- The versions of a community's `league:` and `office:` streams that its totals take in.
CREATE TABLE {schema}.totals_counted (
    community text PRIMARY KEY,
    league    integer NOT NULL,
    office    integer NOT NULL
);

CREATE TABLE {schema}.battles (
    code       text,
    first_roll integer,
    last_roll  integer NOT NULL,
    phase      integer NOT NULL,
    -- A rollkeeper.v1.BattleFought.
    battle     bytea NOT NULL,
    PRIMARY KEY (code, first_roll)
);

CREATE TABLE {schema}.standings (
    code      text,
    faction   text,
    community text NOT NULL,
    change    integer NOT NULL,
    -- For each other faction that there was at the time.
    others    integer NOT NULL,
    at        timestamptz NOT NULL,
    PRIMARY KEY (code, faction)
);
CREATE INDEX ON {schema}.standings (community);
