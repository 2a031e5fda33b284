CREATE TABLE daily_bars (
    symbol       VARCHAR(16) NOT NULL,
    day          VARCHAR(10) NOT NULL,
    previous_day VARCHAR(10) NOT NULL,
    open_price   DOUBLE PRECISION NOT NULL,
    high_price   DOUBLE PRECISION NOT NULL,
    low_price    DOUBLE PRECISION NOT NULL,
    close_price  DOUBLE PRECISION NOT NULL,
    volume       BIGINT NOT NULL,
    total_return DOUBLE PRECISION NOT NULL,
    source       VARCHAR(32) NOT NULL,
    fetched_at   BIGINT NOT NULL,
    PRIMARY KEY (symbol, day)
) {{.Options}};

CREATE TABLE instrument_names (
    symbol VARCHAR(16) NOT NULL PRIMARY KEY,
    name   VARCHAR(255) NOT NULL,
    folded VARCHAR(255) NOT NULL
) {{.Options}};
