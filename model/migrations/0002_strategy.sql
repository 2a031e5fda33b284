CREATE TABLE strategy_views (
    id             VARCHAR(32) NOT NULL PRIMARY KEY,
    slot           VARCHAR(32) NOT NULL,
    symbol         VARCHAR(16) NOT NULL,
    simulated      BOOLEAN NOT NULL,
    variant        VARCHAR(32) NOT NULL,
    trading_date   VARCHAR(10) NOT NULL,
    data_time      BIGINT NOT NULL,
    action         VARCHAR(16) NOT NULL,
    reason         {{.Text}} NOT NULL,
    evidence       {{.Text}} NOT NULL,
    answer_id      VARCHAR(32) NOT NULL,
    answer_size    INTEGER NOT NULL,
    summary        {{.Text}} NOT NULL,
    risk_tips      {{.Text}} NOT NULL,
    ai_written     BOOLEAN NOT NULL,
    engine         VARCHAR(16) NOT NULL,
    prompt_version VARCHAR(64) NOT NULL,
    model          VARCHAR(128) NOT NULL,
    raw_answer     {{.Text}} NOT NULL,
    created_at     BIGINT NOT NULL
) {{.Options}};

CREATE UNIQUE INDEX strategy_views_slot ON strategy_views (slot, symbol, simulated, variant);

CREATE TABLE view_claims (
    slot        VARCHAR(32) NOT NULL,
    symbol      VARCHAR(16) NOT NULL,
    simulated   BOOLEAN NOT NULL,
    state       VARCHAR(16) NOT NULL,
    lease_token VARCHAR(32) NOT NULL,
    expires_at  BIGINT NOT NULL,
    failure     VARCHAR(16) NOT NULL,
    PRIMARY KEY (slot, symbol, simulated)
) {{.Options}};

CREATE TABLE strategies (
    id           VARCHAR(32) NOT NULL PRIMARY KEY,
    request_type VARCHAR(16) NOT NULL,
    slot         VARCHAR(32) NOT NULL,
    content      {{.Text}} NOT NULL,
    created_at   BIGINT NOT NULL
) {{.Options}};

CREATE TABLE strategy_links (
    view_id     VARCHAR(32) NOT NULL,
    strategy_id VARCHAR(32) NOT NULL,
    PRIMARY KEY (view_id, strategy_id)
) {{.Options}};
