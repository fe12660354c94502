-- tlbench
-- op: sum_squares
-- args: x

def sum_squares (x: []f32) : f32 = f32.sum (map (\v -> v * v) x)

-- On the cpu each thread adds its share one by one, and f32 would lose too much over millions of
-- terms. So this sums in blocks. An array of one element can stay on the device, where a scalar
-- would be read back.
entry main [n] (x: [n]f32) : [1]f32 =
  let blocks = n / 1024
  let whole = unflatten (take (blocks * 1024) x)
  in [f32.sum (map sum_squares whole) + sum_squares (drop (blocks * 1024) x)]
