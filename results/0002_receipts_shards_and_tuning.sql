ALTER TABLE runs ADD COLUMN system TEXT;           -- JSON: the host's software and processor
ALTER TABLE runs ADD COLUMN settings TEXT;         -- JSON: timing, limits and the devices opened
ALTER TABLE runs ADD COLUMN result_count INTEGER;  -- when it ended

-- What `run --resume` needs.
ALTER TABLE runs ADD COLUMN arguments TEXT;        -- JSON: the words of the command
ALTER TABLE runs ADD COLUMN plan_hash TEXT;        -- of its cases, kernels, devices and settings
ALTER TABLE runs ADD COLUMN process TEXT;          -- that writes it, until it has finished

-- A shard has the first three. A run that merge made of shards has the last three, and no
-- exit_code while one is missing.
ALTER TABLE runs ADD COLUMN shard INTEGER;         -- from 1
ALTER TABLE runs ADD COLUMN shard_count INTEGER;
ALTER TABLE runs ADD COLUMN shard_set TEXT;        -- a hash of what all the shards must agree on
ALTER TABLE runs ADD COLUMN shards TEXT;           -- JSON: the run of each shard
CREATE INDEX runs_by_shard_set ON runs (shard_set);

ALTER TABLE outcomes ADD COLUMN shard INTEGER;
ALTER TABLE outcomes ADD COLUMN error_map TEXT;    -- JSON: where the output is wrong
-- Where tune chose the overrides: the source_hash that the kernel has without them.
ALTER TABLE outcomes ADD COLUMN tuned_from TEXT;

DROP VIEW results;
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
       k.overrides, k.source_hash, o.input_hash, o.position, o.shard, o.error_map,
       o.tuned_from IS NOT NULL AS tuned, o.tuned_from
FROM outcomes o
JOIN cases c ON c.id = o.case_id
JOIN kernels k ON k.id = o.kernel_id
JOIN devices d ON d.id = o.device_id;

-- What tune has chosen. Of several for one kernel, device and shape, the latest holds.
CREATE VIEW winners AS
SELECT r.id, r.run_id, runs.started_at, kernel, tuned_from, backend, device, device_name, op, dtype,
       shape, overrides, median_ns, cache
FROM runs CROSS JOIN results r ON r.run_id = runs.id
WHERE runs.kind = 'tune' AND tuned AND status = 'pass';
