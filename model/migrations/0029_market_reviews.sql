CREATE TABLE market_reviews (
    id      VARCHAR(24) NOT NULL PRIMARY KEY,
    content {{.Text}} NOT NULL
) {{.Options}};
