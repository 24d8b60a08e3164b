-- The same statements run on SQLite and PostgreSQL. Times are Unix microseconds.

-- +goose Up
CREATE TABLE datasets (
    id          TEXT PRIMARY KEY,
    name        TEXT NOT NULL,
    job_id      TEXT NOT NULL, -- the job that made it, or empty
    created_at  BIGINT NOT NULL,
    bytes       BIGINT NOT NULL,
    content     TEXT NOT NULL, -- its blob
    description BYTEA NOT NULL
);
CREATE INDEX datasets_by_age ON datasets (created_at, id);

CREATE TABLE jobs (
    id              TEXT PRIMARY KEY,
    type            TEXT NOT NULL,
    dataset_id      TEXT NOT NULL,
    status          TEXT NOT NULL,
    progress        DOUBLE PRECISION NOT NULL DEFAULT 0,
    error           TEXT NOT NULL DEFAULT '',
    lane            TEXT NOT NULL,
    time_limit      BIGINT NOT NULL, -- nanoseconds, or 0
    ticket          BIGINT NOT NULL, -- the one River job that may run it
    restarts        INTEGER NOT NULL DEFAULT 0,
    lease_until     BIGINT,
    created_at      BIGINT NOT NULL,
    started_at      BIGINT,
    finished_at     BIGINT,
    idempotency_key TEXT,
    result_bytes    BIGINT NOT NULL DEFAULT 0,
    result_blob     TEXT,
    result_crc      BIGINT,
    params          BYTEA NOT NULL,
    result          BYTEA -- a small result; a large one is in result_blob
);
CREATE INDEX jobs_by_age ON jobs (created_at, id);
CREATE INDEX jobs_by_status ON jobs (status, created_at, result_bytes);
CREATE INDEX jobs_by_dataset ON jobs (dataset_id, created_at);
CREATE UNIQUE INDEX jobs_by_key ON jobs (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- What unfinished jobs read. The references keep it from being deleted.
CREATE TABLE job_inputs (
    reader     TEXT NOT NULL,
    dataset_id TEXT REFERENCES datasets (id),
    job_id     TEXT REFERENCES jobs (id)
);
CREATE INDEX job_inputs_by_reader ON job_inputs (reader);

-- Blobs that no record owns: still being written, or (expires_at = 0) condemned.
CREATE TABLE loose_blobs (
    name       TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- The blob that shows which blob store belongs with this database.
CREATE TABLE marker (name TEXT PRIMARY KEY);
