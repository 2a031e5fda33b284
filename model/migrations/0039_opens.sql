CREATE TABLE opens (
    openid VARCHAR(64) {{.Bytewise}} NOT NULL,
    origin VARCHAR(64) NOT NULL,
    at     BIGINT NOT NULL,
    PRIMARY KEY (openid, origin)
) {{.Options}} {{.Clustered}};

CREATE INDEX opens_origin ON opens (origin, openid);

CREATE TABLE open_totals (
    origin     VARCHAR(64) NOT NULL PRIMARY KEY,
    recipients BIGINT NOT NULL
) {{.Options}} {{.Clustered}};

-- Its one row dates the last message that may have been opened without being counted.
CREATE TABLE uncounted_opens (
    through BIGINT NOT NULL PRIMARY KEY
) {{.Options}};

-- MySQL may run an interrupted migration again.
DELETE FROM uncounted_opens;

INSERT INTO uncounted_opens (through) SELECT created_at FROM deliveries ORDER BY created_at DESC LIMIT 1;
