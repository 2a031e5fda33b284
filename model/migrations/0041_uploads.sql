CREATE TABLE uploads (
    id         VARCHAR(32) NOT NULL PRIMARY KEY,
    name       VARCHAR(255) NOT NULL,
    size       BIGINT NOT NULL,
    sha256     VARCHAR(64) NOT NULL,
    expires_at BIGINT NOT NULL
) {{.Options}};

CREATE TABLE upload_chunks (
    id         VARCHAR(48) {{.Bytewise}} NOT NULL PRIMARY KEY,
    expires_at BIGINT NOT NULL,
    data       {{.Bytes}} NOT NULL
) {{.Options}};

CREATE TABLE imports (
    id           VARCHAR(32) NOT NULL PRIMARY KEY,
    kind         VARCHAR(16) NOT NULL,
    is_merge     BOOLEAN NOT NULL,
    size         BIGINT NOT NULL,
    sha256       VARCHAR(64) NOT NULL,
    file_id      VARCHAR(32) NOT NULL,
    report_id    VARCHAR(32) NOT NULL,
    plan_id      VARCHAR(32) NOT NULL,
    state        VARCHAR(16) NOT NULL,
    step         INTEGER NOT NULL,
    progress     {{.Text}} NOT NULL,
    counts       {{.Text}} NOT NULL,
    has_written  BOOLEAN NOT NULL,
    created_by   VARCHAR(128) NOT NULL,
    created_at   BIGINT NOT NULL,
    confirmed_by VARCHAR(128) NOT NULL,
    ended_at     BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL
) {{.Options}};
CREATE INDEX imports_order ON imports (created_at, id);
