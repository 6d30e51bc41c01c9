-- Times are seconds since 1970, UTC. A server is "discord:GUILD_ID" or "terminal".
-- A character whose server is '' is shared by every server.

CREATE TABLE revisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    server TEXT NOT NULL,
    character TEXT NOT NULL,
    profile TEXT NOT NULL,
    created_at REAL NOT NULL
);

CREATE TABLE characters (
    server TEXT NOT NULL,
    id TEXT NOT NULL,
    revision INTEGER NOT NULL REFERENCES revisions,
    file TEXT,
    retired INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (server, id)
);

CREATE TABLE channels (
    server TEXT NOT NULL,
    id TEXT NOT NULL,
    parent TEXT,
    name TEXT NOT NULL,
    PRIMARY KEY (server, id)
);

CREATE TABLE hostings (
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    character TEXT NOT NULL,
    answers TEXT NOT NULL,
    PRIMARY KEY (server, channel, character)
);

-- A member's message has a member. A character's has a character, and a model unless it is the greeting.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    position INTEGER NOT NULL,
    speaker TEXT NOT NULL,
    text TEXT NOT NULL,
    sent_at REAL NOT NULL,
    member TEXT,
    character TEXT,
    revision INTEGER REFERENCES revisions,
    model TEXT,
    answers INTEGER REFERENCES messages ON DELETE CASCADE,
    UNIQUE (server, channel, position)
);
CREATE INDEX messages_by_character ON messages (server, channel, character, sent_at) WHERE character IS NOT NULL;
CREATE INDEX messages_by_question ON messages (answers) WHERE answers IS NOT NULL;

-- What the platform calls a message. A long reply has one row for each of its parts.
CREATE TABLE posts (
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    id TEXT NOT NULL,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    url TEXT,
    PRIMARY KEY (server, channel, id)
);
CREATE INDEX posts_by_message ON posts (message);

-- Work still owed for a message. The row goes in the transaction that applies the state update.
CREATE TABLE turns (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    character TEXT NOT NULL,
    replied INTEGER NOT NULL DEFAULT 0,
    sentiment TEXT,
    PRIMARY KEY (message, character)
);

CREATE TABLE states (
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    character TEXT NOT NULL,
    mood REAL NOT NULL,
    energy REAL NOT NULL,
    updated_at REAL NOT NULL,
    PRIMARY KEY (server, channel, character)
);

CREATE TABLE sways (
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    character TEXT NOT NULL,
    member TEXT NOT NULL,
    mood REAL NOT NULL,
    energy REAL NOT NULL,
    updated_at REAL NOT NULL,
    PRIMARY KEY (server, channel, character, member)
);

CREATE TABLE relationships (
    server TEXT NOT NULL,
    character TEXT NOT NULL,
    member TEXT NOT NULL,
    intimacy INTEGER NOT NULL,
    changes TEXT NOT NULL,
    PRIMARY KEY (server, character, member)
);

CREATE TABLE disclosures (
    server TEXT NOT NULL,
    member TEXT NOT NULL,
    told_at REAL NOT NULL,
    PRIMARY KEY (server, member)
);

CREATE TABLE schedules (
    server TEXT PRIMARY KEY,
    day TEXT NOT NULL,
    hour INTEGER NOT NULL,
    minute INTEGER NOT NULL,
    timezone TEXT NOT NULL,
    channel TEXT,
    auto_restore INTEGER NOT NULL,
    next_at REAL
);

CREATE TABLE audit_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    server TEXT NOT NULL,
    due_at REAL NOT NULL,
    stage TEXT NOT NULL DEFAULT 'waiting',
    attempts INTEGER NOT NULL DEFAULT 0,
    parts_posted INTEGER NOT NULL DEFAULT 0,
    error TEXT
);
CREATE INDEX audit_runs_by_server ON audit_runs (server, stage);

-- One character in one channel. An audit from the terminal has no run.
CREATE TABLE findings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER REFERENCES audit_runs ON DELETE CASCADE,
    server TEXT NOT NULL,
    channel TEXT NOT NULL,
    character TEXT NOT NULL,
    finding TEXT NOT NULL
);
CREATE INDEX findings_by_place ON findings (server, channel, character);
CREATE INDEX findings_by_run ON findings (run);

CREATE TABLE reference_replies (
    revision INTEGER NOT NULL REFERENCES revisions,
    model TEXT NOT NULL,
    line TEXT NOT NULL,
    reply TEXT NOT NULL,
    PRIMARY KEY (revision, model, line)
);

-- The key is a digest of the calibration and of the prompts that were read.
CREATE TABLE baselines (
    revision INTEGER NOT NULL REFERENCES revisions,
    key TEXT NOT NULL,
    reading TEXT NOT NULL,
    PRIMARY KEY (revision, key)
);

CREATE TABLE corrections (
    finding INTEGER PRIMARY KEY REFERENCES findings ON DELETE CASCADE,
    kind TEXT NOT NULL,
    correction TEXT NOT NULL
);
