-- Where a problem is that something never ran: 'subject' for the note's kernel or device, and
-- 'everything' for a run in which nothing did. Another shard can make either good.
ALTER TABLE notes ADD COLUMN missed TEXT;

UPDATE notes SET missed = 'subject' WHERE kind = 'problem' AND instr(text, ' never ran a case: ');
UPDATE notes SET missed = 'everything' WHERE kind = 'problem' AND text = 'nothing ran';

-- JSON: what the simulator has counted, under --counts.
ALTER TABLE outcomes ADD COLUMN counts TEXT;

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
       o.tuned_from IS NOT NULL AS tuned, o.tuned_from, o.counts
FROM outcomes o
JOIN cases c ON c.id = o.case_id
JOIN kernels k ON k.id = o.kernel_id
JOIN devices d ON d.id = o.device_id;
