CREATE TABLE schedules (
    name       VARCHAR(64) {{.Bytewise}} NOT NULL PRIMARY KEY,
    definition {{.Text}} NOT NULL,
    paused     BOOLEAN NOT NULL,
    revision   BIGINT NOT NULL,
    actor      VARCHAR(128) NOT NULL,
    set_at     BIGINT NOT NULL
) {{.Options}};

CREATE TABLE schedule_runs (
    id       VARCHAR(32) NOT NULL PRIMARY KEY,
    schedule VARCHAR(64) {{.Bytewise}} NOT NULL,
    day      VARCHAR(10) NOT NULL,
    due_at   BIGINT NOT NULL,
    target   VARCHAR(64) NOT NULL,
    outcome  VARCHAR(16) NOT NULL,
    reason   VARCHAR(32) NOT NULL,
    push_id  VARCHAR(32) NOT NULL
) {{.Options}};

CREATE INDEX schedule_runs_schedule ON schedule_runs (schedule, day);

CREATE INDEX schedule_runs_day ON schedule_runs (day);
