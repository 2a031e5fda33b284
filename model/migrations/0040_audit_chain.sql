ALTER TABLE audit_entries ADD COLUMN sequence BIGINT NOT NULL DEFAULT 0;
ALTER TABLE audit_entries ADD COLUMN chained_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE audit_entries ADD COLUMN hash VARCHAR(64) NOT NULL DEFAULT '';
CREATE INDEX audit_entries_chain ON audit_entries (sequence, id);
