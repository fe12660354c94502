-- tlbench
-- op: matvec
-- args: a, x

-- Sums up to the larger size, which is past the end of a row in a tall matrix.
-- expect: cause=exception; reason~matvec_takes_larger_size.fut:8:\d+: index \[\d+\] out of bounds
entry main [rows] [cols] (a: [rows][cols]f32) (x: [cols]f32) : [rows]f32 =
  map (\row -> f32.sum (tabulate (i64.max rows cols) (\i -> row[i] * x[i]))) a
