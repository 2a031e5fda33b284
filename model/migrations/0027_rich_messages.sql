ALTER TABLE messages ADD COLUMN rich {{.Text}};
