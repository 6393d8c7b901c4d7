-- Disposable. Each is folded from the log alone, and so holds no names.
CREATE TABLE stream_snapshots (
    stream  text,
    -- A stream may be folded into more than one kind of state.
    kind    text,
    format  text NOT NULL,
    version integer NOT NULL,
    head    bytea NOT NULL,
    state   bytea NOT NULL,
    PRIMARY KEY (stream, kind)
);
