-- tlbench
-- op: sum_squares
-- args: x

-- Takes two elements at a time, and #[unsafe] turns off the check that would stop the last pair.
-- expect: cause=overread x
entry main [n] (x: [n]f32) : f32 =
  let pair i = #[unsafe] x[2 * i] * x[2 * i] + x[2 * i + 1] * x[2 * i + 1]
  in f32.sum (tabulate ((n + 1) / 2) pair)
