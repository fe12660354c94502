-- tlbench
-- op: matmul_bias_relu_sum
-- args: a, b, bias

def dot [k] (u: [k]f32) (v: [k]f32) : f32 = f32.sum (map2 (*) u v)

-- f32.max would turn a NaN into 0.
def relu (x: f32) : f32 = if x < 0 then 0 else x

entry main [m] [k] [n] (a: [m][k]f32) (b: [k][n]f32) (bias: [n]f32) : [1]f32 =
  let products = map (\row -> map (dot row) (transpose b)) a
  let row_sum row = f32.sum (map relu (map2 (+) row bias))
  in [f32.sum (map row_sum products)]
