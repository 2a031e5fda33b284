CREATE TABLE scores (
    view_id        VARCHAR(32) NOT NULL,
    horizon        INTEGER NOT NULL,
    symbol         VARCHAR(16) NOT NULL,
    simulated      BOOLEAN NOT NULL,
    trading_date   VARCHAR(10) NOT NULL,
    action         VARCHAR(16) NOT NULL,
    engine         VARCHAR(16) NOT NULL,
    prompt_version VARCHAR(64) NOT NULL,
    intraday_price DOUBLE PRECISION NOT NULL,
    state          VARCHAR(16) NOT NULL,
    total_return   DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (view_id, horizon)
) {{.Options}};

CREATE INDEX scores_state ON scores (state, symbol);

CREATE INDEX strategy_links_strategy ON strategy_links (strategy_id);
