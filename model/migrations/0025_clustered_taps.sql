-- On SQLite, a tap then writes one page of this table rather than two.
{{if .Clustered}}
CREATE TABLE taps_clustered (
    openid    VARCHAR(64) NOT NULL,
    command   VARCHAR(32) NOT NULL,
    event_key VARCHAR(32) NOT NULL,
    tapped_at BIGINT NOT NULL,
    PRIMARY KEY (openid, command)
) {{.Clustered}};
INSERT INTO taps_clustered SELECT openid, command, event_key, tapped_at FROM taps;
DROP TABLE taps;
ALTER TABLE taps_clustered RENAME TO taps;
{{end}}
