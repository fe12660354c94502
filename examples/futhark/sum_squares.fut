-- tlbench
-- op: sum_squares
-- dtype: [f32, f16]
-- args: x

-- On the cpu each thread adds its share one by one, and f32 would lose too much over millions of
-- terms. So this sums in blocks.
def sum_squares [n] 't (widen: t -> f32) (x: [n]t) : f32 =
  let of_block block = f32.sum (map (\v -> widen v * widen v) block)
  let blocks = n / 1024
  in f32.sum (map of_block (unflatten (take (blocks * 1024) x))) + of_block (drop (blocks * 1024) x)

-- Each dtype has its entry point. An array of one element can stay on the device, where a scalar
-- would be read back.
entry sum_squares_f32 (x: []f32) : [1]f32 = [sum_squares id x]
entry sum_squares_f16 (x: []f16) : [1]f16 = [f16.f32 (sum_squares f32.f16 x)]
