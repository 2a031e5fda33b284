CREATE TABLE model_portfolios (
    name        VARCHAR(32) {{.Bytewise}} NOT NULL PRIMARY KEY,
    title       VARCHAR(32) {{.Bytewise}} NOT NULL,
    risk        INTEGER NOT NULL,
    benchmark   VARCHAR(16) NOT NULL,
    commission  DOUBLE PRECISION NOT NULL,
    tiers       {{.Text}} NOT NULL,
    description {{.Text}} NOT NULL,
    rule        {{.Text}} NOT NULL,
    started_on  VARCHAR(10) NOT NULL,
    simulated   BOOLEAN NOT NULL,
    created_by  VARCHAR(128) NOT NULL,
    created_at  BIGINT NOT NULL
) {{.Options}};

CREATE UNIQUE INDEX model_portfolios_title ON model_portfolios (title);

CREATE TABLE rebalances (
    id           VARCHAR(32) NOT NULL PRIMARY KEY,
    portfolio    VARCHAR(32) {{.Bytewise}} NOT NULL,
    sequence     INTEGER NOT NULL,
    fingerprint  VARCHAR(32) NOT NULL,
    changes      {{.Text}} NOT NULL,
    reason       {{.Text}} NOT NULL,
    author       VARCHAR(128) NOT NULL,
    signature    {{.Text}} NOT NULL,
    simulated    BOOLEAN NOT NULL,
    published_at BIGINT NOT NULL,
    created_at   BIGINT NOT NULL
) {{.Options}};

CREATE UNIQUE INDEX rebalances_sequence ON rebalances (portfolio, sequence);

CREATE TABLE portfolio_days (
    portfolio       VARCHAR(32) {{.Bytewise}} NOT NULL,
    day             VARCHAR(10) NOT NULL,
    net_value       DOUBLE PRECISION NOT NULL,
    benchmark_value DOUBLE PRECISION NOT NULL,
    sequence        INTEGER NOT NULL,
    fills           {{.Text}} NOT NULL,
    carried         {{.Text}} NOT NULL,
    book            {{.Text}} NOT NULL,
    PRIMARY KEY (portfolio, day)
) {{.Options}};
