CREATE TABLE price_alerts (
    day        VARCHAR(10) NOT NULL,
    symbol     VARCHAR(16) NOT NULL,
    level      INTEGER NOT NULL,
    change_pct DOUBLE PRECISION NOT NULL,
    seen_at    BIGINT NOT NULL,
    PRIMARY KEY (day, symbol, level)
) {{.Options}};

CREATE TABLE alert_notices (
    day     VARCHAR(10) NOT NULL,
    openid  VARCHAR(64) {{.Bytewise}} NOT NULL,
    alert   VARCHAR(32) NOT NULL,
    sent_at BIGINT NOT NULL,
    PRIMARY KEY (day, openid, alert)
) {{.Options}};
