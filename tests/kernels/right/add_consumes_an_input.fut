-- tlbench
-- op: add
-- args: a, b

-- Overwrites a, which the op does not allow, so it must be given a copy.
entry main [n] (a: *[n]f32) (b: [n]f32) : *[n]f32 =
  loop a for i < n do a with [i] = a[i] + b[i]
