CREATE TABLE account_rules (
    id         VARCHAR(64) NOT NULL PRIMARY KEY,
    kind       VARCHAR(16) NOT NULL,
    position   INTEGER NOT NULL,
    content    {{.Text}} NOT NULL,
    version    INTEGER NOT NULL,
    deleted    BOOLEAN NOT NULL,
    edited_by  VARCHAR(128) NOT NULL,
    changed_at BIGINT NOT NULL
) {{.Options}};

CREATE TABLE account_media (
    digest       VARCHAR(64) NOT NULL PRIMARY KEY,
    media_id     VARCHAR(256) NOT NULL,
    content_type VARCHAR(128) NOT NULL,
    data         {{.Bytes}} NOT NULL
) {{.Options}};

CREATE TABLE tags (
    id   INTEGER NOT NULL PRIMARY KEY,
    name VARCHAR(128) NOT NULL
) {{.Options}};

CREATE TABLE follower_tags (
    tag_id INTEGER NOT NULL,
    openid VARCHAR(64) {{.Bytewise}} NOT NULL,
    PRIMARY KEY (tag_id, openid)
) {{.Options}};
CREATE INDEX follower_tags_by_openid ON follower_tags (openid);
