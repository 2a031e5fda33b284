CREATE TABLE filing_uploads (
    id          VARCHAR(32) NOT NULL PRIMARY KEY,
    batch       VARCHAR(32) NOT NULL,
    ordinal     INTEGER NOT NULL,
    filename    VARCHAR(255) NOT NULL,
    actor       VARCHAR(128) NOT NULL,
    created_at  BIGINT NOT NULL,
    pages_read  INTEGER NOT NULL,
    pages       INTEGER NOT NULL,
    outcome     VARCHAR(16) NOT NULL,
    problem     {{.Text}}
) {{.Options}};

CREATE INDEX filing_uploads_batch ON filing_uploads (batch);
