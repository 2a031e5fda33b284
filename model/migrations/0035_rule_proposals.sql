CREATE TABLE rule_proposals (
    id           VARCHAR(32) NOT NULL PRIMARY KEY,
    portfolio    VARCHAR(32) {{.Bytewise}} NOT NULL,
    sequence     INTEGER NOT NULL,
    basis        VARCHAR(32) NOT NULL,
    day          VARCHAR(10) NOT NULL,
    rule         {{.Text}} NOT NULL,
    changes      {{.Text}} NOT NULL,
    reason       {{.Text}} NOT NULL,
    state        VARCHAR(16) NOT NULL,
    rebalance_id VARCHAR(32) NOT NULL,
    note         {{.Text}} NOT NULL,
    decided_by   VARCHAR(128) NOT NULL,
    decided_at   BIGINT NOT NULL,
    created_at   BIGINT NOT NULL
) {{.Options}};

CREATE UNIQUE INDEX rule_proposals_sequence ON rule_proposals (portfolio, sequence);
CREATE INDEX rule_proposals_state ON rule_proposals (state);
