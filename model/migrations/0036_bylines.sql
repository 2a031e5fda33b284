ALTER TABLE staff_members ADD COLUMN name VARCHAR(32) NOT NULL DEFAULT '';
ALTER TABLE staff_members ADD COLUMN licence VARCHAR(32) NOT NULL DEFAULT '';

ALTER TABLE strategy_views ADD COLUMN signature {{.Text}};
ALTER TABLE reviews ADD COLUMN signature {{.Text}};

ALTER TABLE strategy_views ADD COLUMN replaces VARCHAR(32) NOT NULL DEFAULT '';
ALTER TABLE withdrawals ADD COLUMN replaced_by VARCHAR(32) NOT NULL DEFAULT '';

ALTER TABLE scores ADD COLUMN author VARCHAR(128) NOT NULL DEFAULT '';
UPDATE scores SET author = COALESCE((SELECT author FROM strategy_views WHERE strategy_views.id = scores.view_id), '')
    WHERE engine IN ('adviser', 'caller');
