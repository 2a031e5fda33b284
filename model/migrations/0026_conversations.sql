CREATE TABLE follower_messages (
    id           {{.Serial}},
    event_key    VARCHAR(32) NOT NULL,
    openid       VARCHAR(64) {{.Bytewise}} NOT NULL,
    kind         VARCHAR(32) NOT NULL,
    content      {{.Text}} NOT NULL,
    url          {{.Text}} NOT NULL,
    attachment   VARCHAR(16) NOT NULL,
    intent       VARCHAR(32) NOT NULL,
    symbols      VARCHAR(400) NOT NULL,
    needs_staff  BOOLEAN NOT NULL,
    is_complaint BOOLEAN NOT NULL,
    archived     BOOLEAN NOT NULL,
    at           BIGINT NOT NULL
) {{.Options}};
CREATE UNIQUE INDEX follower_messages_event ON follower_messages (event_key);
CREATE INDEX follower_messages_writer ON follower_messages (openid, at, id);

CREATE TABLE attachments (
    event_key    VARCHAR(32) NOT NULL PRIMARY KEY,
    content_type VARCHAR(64) NOT NULL,
    sha256       VARCHAR(64) NOT NULL,
    data         {{.Bytes}} NOT NULL
) {{.Options}};

CREATE TABLE conversations (
    openid     VARCHAR(64) {{.Bytewise}} NOT NULL PRIMARY KEY,
    urgency    INTEGER NOT NULL,
    started_at BIGINT NOT NULL,
    last_at    BIGINT NOT NULL,
    written    BIGINT NOT NULL,
    replied_at BIGINT NOT NULL,
    done_id    BIGINT NOT NULL
) {{.Options}};
CREATE INDEX conversations_order ON conversations (urgency, last_at, openid);

CREATE TABLE staff_replies (
    id         VARCHAR(32) NOT NULL PRIMARY KEY,
    openid     VARCHAR(64) {{.Bytewise}} NOT NULL,
    content    {{.Text}} NOT NULL,
    actor      VARCHAR(128) NOT NULL,
    refusal    VARCHAR(32) NOT NULL,
    created_at BIGINT NOT NULL
) {{.Options}};
CREATE INDEX staff_replies_reader ON staff_replies (openid, created_at);
