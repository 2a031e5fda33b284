CREATE TABLE portfolio_subscriptions (
    portfolio  VARCHAR(64) {{.Bytewise}} NOT NULL,
    openid     VARCHAR(64) {{.Bytewise}} NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (portfolio, openid)
) {{.Options}} {{.Clustered}};
CREATE INDEX portfolio_subscriptions_follower ON portfolio_subscriptions (openid);

CREATE TABLE subscription_changes (
    id         {{.Serial}},
    portfolio  VARCHAR(64) {{.Bytewise}} NOT NULL,
    openid     VARCHAR(64) {{.Bytewise}} NOT NULL,
    subscribed BOOLEAN NOT NULL,
    source     VARCHAR(128) NOT NULL,
    chosen_at  BIGINT NOT NULL
) {{.Options}};
CREATE INDEX subscription_changes_follower ON subscription_changes (openid);
