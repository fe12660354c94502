-- One command. A run without finished_at is still going, or was interrupted.
CREATE TABLE runs (
    id          INTEGER PRIMARY KEY,
    uuid        TEXT NOT NULL UNIQUE,
    kind        TEXT NOT NULL,              -- run, check or replay
    command     TEXT NOT NULL,
    folder      TEXT NOT NULL,
    host        TEXT NOT NULL,
    git_commit  TEXT,                       -- of the folder; "-dirty" follows if it has changes
    label       TEXT,
    version     TEXT NOT NULL,              -- of tlbench
    seed        INTEGER NOT NULL,
    strict      INTEGER NOT NULL,
    started_at  TEXT NOT NULL,              -- UTC, ISO 8601
    finished_at TEXT,
    exit_code   INTEGER
);
CREATE INDEX runs_by_label ON runs (label);

CREATE TABLE devices (
    id        INTEGER PRIMARY KEY,
    backend   TEXT NOT NULL,
    device    TEXT NOT NULL,                -- "opencl:1"
    name      TEXT NOT NULL,
    driver    TEXT NOT NULL,
    compiler  TEXT NOT NULL,
    arch      TEXT NOT NULL,
    software  INTEGER NOT NULL,             -- a GPU API on the CPU
    sanitizer TEXT NOT NULL,                -- the tool that watched it, or ''
    UNIQUE (device, name, driver, compiler, arch, sanitizer)
);

CREATE TABLE kernels (
    id          INTEGER PRIMARY KEY,
    name        TEXT NOT NULL,
    source_hash TEXT NOT NULL,              -- of source, includes, header and overrides
    language    TEXT NOT NULL,
    tier        TEXT NOT NULL,              -- portable or native
    builtin     INTEGER NOT NULL,
    precision   TEXT,
    pinned      TEXT,                       -- the inputs that `fill` or `zero` sets: "w, bias"
    overrides   TEXT NOT NULL,              -- JSON: the words of -D
    UNIQUE (name, source_hash)
);

CREATE TABLE cases (
    id      INTEGER PRIMARY KEY,
    op      TEXT NOT NULL,
    params  TEXT NOT NULL,                  -- JSON: every size and option
    shape   TEXT NOT NULL,                  -- the sizes and changed options, as --set takes them
    dtype   TEXT NOT NULL,
    pattern TEXT NOT NULL,
    seed    INTEGER NOT NULL,
    options TEXT NOT NULL,                  -- JSON: name, tolerance, launches and the like
    flops   REAL NOT NULL,
    bytes   REAL NOT NULL,
    UNIQUE (op, params, dtype, pattern, seed, options, flops, bytes)
);

CREATE TABLE outcomes (
    id                INTEGER PRIMARY KEY,
    run_id            INTEGER NOT NULL REFERENCES runs,
    position          INTEGER NOT NULL,     -- in the run's plan
    case_id           INTEGER NOT NULL REFERENCES cases,
    kernel_id         INTEGER NOT NULL REFERENCES kernels,
    device_id         INTEGER NOT NULL REFERENCES devices,
    status            TEXT NOT NULL,
    cause             TEXT,
    reason            TEXT,
    detail            TEXT,
    warnings          TEXT,
    reproduce         TEXT,
    smallest          TEXT,                 -- JSON: the failure after shrinking
    max_rel_error     REAL,
    error_limit       REAL,
    correlation       REAL,
    correlation_limit REAL,
    input_hash        TEXT,
    median_ns         REAL,
    low_ns            REAL,                 -- the median's 95% interval
    high_ns           REAL,
    min_ns            REAL,
    spread            REAL,
    sample_count      INTEGER,
    sample_launches   INTEGER,
    cache             TEXT,
    held              INTEGER,
    fill_ns           REAL,
    floor_ns          REAL,
    rounds            TEXT,                 -- JSON: the figures of each fresh worker
    noisy             INTEGER,
    core_mhz          INTEGER,
    memory_mhz        INTEGER,
    throttle          TEXT,
    bound             TEXT,                 -- memory or arithmetic
    limit_ns          REAL,                 -- the time at the measured peak that binds
    impossible        INTEGER,
    wall_ns           REAL,
    timing_ns         REAL,
    compile_ns        REAL,
    upload_ns         REAL,
    download_ns       REAL
);
CREATE INDEX outcomes_by_run ON outcomes (run_id, position);

CREATE TABLE samples (
    result_id INTEGER NOT NULL REFERENCES outcomes,
    round     INTEGER NOT NULL,
    position  INTEGER NOT NULL,
    ns        REAL NOT NULL,
    PRIMARY KEY (result_id, round, position)
) WITHOUT ROWID;

-- What a device reached in a run, a second; NULL where it could not be measured.
CREATE TABLE peaks (
    run_id       INTEGER NOT NULL REFERENCES runs,
    device_id    INTEGER NOT NULL REFERENCES devices,
    bandwidth    REAL,                      -- bytes read and written
    f32_flops    REAL,
    f64_flops    REAL,
    matrix_flops REAL,                      -- half types on matrix units
    PRIMARY KEY (run_id, device_id)
) WITHOUT ROWID;

-- What a run has to say that is not about one result.
CREATE TABLE notes (
    id     INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs,
    kind   TEXT NOT NULL,                   -- problem, unavailable, uncovered or guards
    kernel TEXT,
    device TEXT,
    text   TEXT NOT NULL
);
CREATE INDEX notes_by_run ON notes (run_id);

CREATE VIEW results AS
SELECT o.id, o.run_id, c.op, c.params, c.shape, c.dtype, c.pattern, c.seed,
       c.options AS case_options, k.name AS kernel, d.backend, d.device, d.name AS device_name,
       d.software, nullif(d.sanitizer, '') AS sanitizer, o.status, o.reason, o.cause, o.detail,
       o.warnings, o.reproduce, o.smallest, o.max_rel_error, o.error_limit, o.correlation,
       o.correlation_limit, o.median_ns, o.low_ns, o.high_ns, o.min_ns, o.spread, o.sample_count,
       o.sample_launches, o.cache, o.held, o.fill_ns, o.floor_ns, o.rounds, o.noisy, o.core_mhz,
       o.memory_mhz, o.throttle, o.bound, o.limit_ns / o.median_ns AS limit_share, o.impossible,
       o.wall_ns, o.timing_ns, o.compile_ns, o.upload_ns,
       o.download_ns, c.flops, c.bytes, k.language, k.tier, k.builtin, k.precision, k.pinned,
       k.overrides, k.source_hash, o.input_hash, o.position
FROM outcomes o
JOIN cases c ON c.id = o.case_id
JOIN kernels k ON k.id = o.kernel_id
JOIN devices d ON d.id = o.device_id;
