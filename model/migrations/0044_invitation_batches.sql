ALTER TABLE invitations ADD COLUMN batch VARCHAR(32) NOT NULL DEFAULT '';
ALTER TABLE invitations ADD COLUMN issued_by VARCHAR(128) NOT NULL DEFAULT '';
ALTER TABLE invitations ADD COLUMN issued_at BIGINT NOT NULL DEFAULT 0;
CREATE INDEX invitations_batch ON invitations (batch, customer_id);
