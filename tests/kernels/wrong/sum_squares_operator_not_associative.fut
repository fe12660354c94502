-- tlbench
-- op: sum_squares
-- backend: opencl
-- args: x

-- Right as a sequential fold, but a parallel reduction squares the partial sums too.
-- expect: cause=wrong|nan
entry main (x: []f32) : [1]f32 = [reduce (\sum v -> sum + v * v) 0 x]
