CREATE TABLE delivery_totals (
    origin     VARCHAR(64) NOT NULL,
    state      VARCHAR(16) NOT NULL,
    reason     VARCHAR(32) NOT NULL,
    recipients BIGINT NOT NULL,
    PRIMARY KEY (origin, state, reason)
) {{.Options}} {{.Clustered}};

CREATE TABLE late_replies (
    sent_at    BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (sent_at, created_at)
) {{.Options}} {{.Clustered}};

-- MySQL may run an interrupted migration again.
DELETE FROM delivery_totals;
DELETE FROM late_replies;

INSERT INTO delivery_totals (origin, state, reason, recipients)
SELECT origin, state, reason, COUNT(*) FROM deliveries
WHERE origin IN (SELECT id FROM pushes) GROUP BY origin, state, reason;

INSERT INTO late_replies (sent_at, created_at)
SELECT DISTINCT sent_at, created_at FROM deliveries
WHERE sent_at - created_at > 600000 AND NOT EXISTS (SELECT 1 FROM pushes WHERE pushes.id = deliveries.origin);
