-- tlbench
-- op: ../ops/cache_append.c
-- args: new_rows, cache, used

-- Consumes the cache, and so updates tlbench's own buffer.
entry main [tokens] [width] (new_rows: [tokens][width]f32) (cache: *[][width]f32) (used: i64) =
  cache with [used:used + tokens] = new_rows
