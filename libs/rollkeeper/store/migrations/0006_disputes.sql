-- How many disputes a game had when one of the staff last listed them in chat.
CREATE TABLE dispute_readings (
    person   text,
    code     text,
    disputes integer NOT NULL,
    PRIMARY KEY (person, code)
);
