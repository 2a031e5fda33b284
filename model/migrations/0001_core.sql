CREATE TABLE settings (
    name  VARCHAR(128) NOT NULL PRIMARY KEY,
    value {{.Text}} NOT NULL
) {{.Options}};

CREATE TABLE jobs (
    id          VARCHAR(128) NOT NULL PRIMARY KEY,
    queue       VARCHAR(16) NOT NULL,
    kind        VARCHAR(32) NOT NULL,
    payload     {{.Text}} NOT NULL,
    state       VARCHAR(16) NOT NULL,
    due_at      BIGINT NOT NULL,
    lease_token VARCHAR(32) NOT NULL,
    claims      INTEGER NOT NULL,
    failures    INTEGER NOT NULL,
    last_error  {{.Text}} NOT NULL,
    created_at  BIGINT NOT NULL
) {{.Options}};

CREATE INDEX jobs_due ON jobs (state, queue, due_at);
