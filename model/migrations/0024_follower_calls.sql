CREATE TABLE follower_calls (
    openid        VARCHAR(64) {{.Bytewise}} NOT NULL PRIMARY KEY,
    day           VARCHAR(10) NOT NULL,
    calls         INTEGER NOT NULL,
    burst_calls   INTEGER NOT NULL,
    burst_ends_at BIGINT NOT NULL
) {{.Options}};
