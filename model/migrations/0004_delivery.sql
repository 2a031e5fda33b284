CREATE TABLE messages (
    id          VARCHAR(32) NOT NULL PRIMARY KEY,
    content     {{.Text}} NOT NULL,
    template_id VARCHAR(128) NOT NULL,
    strategy_id VARCHAR(64) NOT NULL,
    ai_written  BOOLEAN NOT NULL,
    created_at  BIGINT NOT NULL
) {{.Options}};

CREATE INDEX messages_strategy ON messages (strategy_id);

CREATE TABLE deliveries (
    id         {{.Serial}},
    origin     VARCHAR(64) NOT NULL,
    openid     VARCHAR(64) {{.Bytewise}} NOT NULL,
    channel    VARCHAR(16) NOT NULL,
    state      VARCHAR(16) NOT NULL,
    reason     VARCHAR(32) NOT NULL,
    detail     VARCHAR(128) NOT NULL DEFAULT '',
    message_id VARCHAR(32) NOT NULL DEFAULT '',
    msg_id     BIGINT NOT NULL DEFAULT 0,
    attempts   INTEGER NOT NULL DEFAULT 0,
    doubted    BOOLEAN NOT NULL DEFAULT FALSE,
    due_at     BIGINT NOT NULL DEFAULT 0,
    sent_at    BIGINT NOT NULL DEFAULT 0,
    settled_at BIGINT NOT NULL DEFAULT 0,
    missed_at  BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
) {{.Options}};

-- No index holds a column that a successful send changes, which keeps a push cheap.
CREATE UNIQUE INDEX deliveries_origin ON deliveries (origin, openid, channel);
CREATE INDEX deliveries_recipient ON deliveries (openid, created_at, missed_at);
CREATE INDEX deliveries_created ON deliveries (created_at);
CREATE INDEX deliveries_missed ON deliveries (missed_at);

CREATE TABLE receipts (
    id          {{.Serial}},
    msg_id      BIGINT NOT NULL,
    openid      VARCHAR(64) {{.Bytewise}} NOT NULL,
    status      VARCHAR(128) NOT NULL,
    received_at BIGINT NOT NULL,
    due_at      BIGINT NOT NULL
) {{.Options}};

CREATE UNIQUE INDEX receipts_message ON receipts (msg_id, openid);

CREATE TABLE send_shares (
    replica    VARCHAR(32) NOT NULL PRIMARY KEY,
    permits    INTEGER NOT NULL,
    wanted     INTEGER NOT NULL,
    bulk       BOOLEAN NOT NULL,
    expires_at BIGINT NOT NULL
) {{.Options}};

CREATE TABLE quota_days (
    day  VARCHAR(10) NOT NULL PRIMARY KEY,
    used INTEGER NOT NULL
) {{.Options}};

CREATE TABLE pushes (
    id             VARCHAR(32) NOT NULL PRIMARY KEY,
    caller         VARCHAR(128) NOT NULL,
    request        {{.Text}} NOT NULL,
    status         VARCHAR(16) NOT NULL,
    reason         VARCHAR(32) NOT NULL,
    note           {{.Text}} NOT NULL,
    slot           VARCHAR(32) NOT NULL,
    strategy       {{.Text}} NOT NULL,
    awaits_review  BOOLEAN NOT NULL DEFAULT FALSE,
    listed_through VARCHAR(64) NOT NULL,
    listed         BOOLEAN NOT NULL,
    chunks         INTEGER NOT NULL,
    held_until     BIGINT NOT NULL,
    expires_at     BIGINT NOT NULL,
    created_at     BIGINT NOT NULL,
    finished_at    BIGINT NOT NULL
) {{.Options}};

CREATE INDEX pushes_created ON pushes (created_at);

CREATE TABLE push_keys (
    id          VARCHAR(32) NOT NULL PRIMARY KEY,
    push_id     VARCHAR(32) NOT NULL,
    fingerprint VARCHAR(32) NOT NULL,
    expires_at  BIGINT NOT NULL
) {{.Options}};
