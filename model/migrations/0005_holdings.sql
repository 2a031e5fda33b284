CREATE TABLE holdings (
    owner      VARCHAR(64) NOT NULL,
    watched    BOOLEAN NOT NULL,
    symbol     VARCHAR(16) NOT NULL,
    name       VARCHAR(128) NOT NULL,
    quantity   VARCHAR(40) NOT NULL,
    cost       VARCHAR(40) NOT NULL,
    updated_at BIGINT NOT NULL,
    PRIMARY KEY (owner, watched, symbol)
) {{.Options}};

CREATE INDEX holdings_symbol ON holdings (symbol);
