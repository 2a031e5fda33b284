ALTER TABLE instrument_names ADD COLUMN former_names VARCHAR(1024) NOT NULL DEFAULT '';
