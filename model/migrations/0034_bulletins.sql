CREATE TABLE bulletins (
    id         VARCHAR(32) NOT NULL PRIMARY KEY,
    topic      VARCHAR(32) NOT NULL,
    content    {{.Text}} NOT NULL,
    created_at BIGINT NOT NULL
) {{.Options}};

CREATE TABLE bulletin_sections (
    id      VARCHAR(32) NOT NULL PRIMARY KEY,
    content {{.Text}} NOT NULL
) {{.Options}};

ALTER TABLE messages ADD COLUMN bulletin_id VARCHAR(32) NOT NULL DEFAULT '';

ALTER TABLE reviews ADD COLUMN bulletin_id VARCHAR(32) NOT NULL DEFAULT '';
