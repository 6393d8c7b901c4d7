-- What each gateway can vouch for. An adapter that reports no watermark has the least of them.
CREATE TABLE gateway_watermarks (
    gateway     text PRIMARY KEY,
    through     timestamptz NOT NULL,
    -- Adapters that may be holding an order: because the gateway failed them, or because they sent too much.
    turned_away text[] NOT NULL,
    slowed      text[] NOT NULL,
    seen_at     timestamptz NOT NULL,
    -- When the others stop waiting for it, if it falls silent.
    until       timestamptz NOT NULL
) WITH (fillfactor = 20);
