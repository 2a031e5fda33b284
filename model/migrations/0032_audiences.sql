ALTER TABLE client_terms ADD COLUMN tier VARCHAR(64) NOT NULL DEFAULT '';

CREATE TABLE client_details (
    customer_id VARCHAR(64) NOT NULL PRIMARY KEY,
    name        VARCHAR(64) NOT NULL,
    phone       VARCHAR(32) NOT NULL
) {{.Options}} {{.Clustered}};

CREATE TABLE audiences (
    name       VARCHAR(64) {{.Bytewise}} NOT NULL PRIMARY KEY,
    definition {{.Text}} NOT NULL,
    actor      VARCHAR(128) NOT NULL,
    set_at     BIGINT NOT NULL
) {{.Options}};
