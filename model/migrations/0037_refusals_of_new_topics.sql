-- Whoever had refused every topic refuses the new ones too. Nobody's consent grows.
INSERT INTO consents (openid, topic, granted, chosen_at)
SELECT refused.openid, added.topic, FALSE, refused.chosen_at
FROM (
    SELECT openid, MAX(chosen_at) AS chosen_at FROM consents
    WHERE topic IN ('closing', 'intraday', 'position_change') AND NOT granted
    GROUP BY openid HAVING COUNT(*) = 3
) refused
CROSS JOIN (SELECT 'rebalance' AS topic UNION ALL SELECT 'notice' UNION ALL SELECT 'morning') added;

INSERT INTO consent_changes (openid, topic, granted, source, chosen_at)
SELECT c.openid, c.topic, FALSE, 'upgrade', MAX(earlier.chosen_at)
FROM consents c JOIN consent_changes earlier ON earlier.openid = c.openid
WHERE c.topic IN ('rebalance', 'notice', 'morning')
GROUP BY c.openid, c.topic;
