contract: match
version: 1.0.0
description: |
  Slices like [0:3] of a Vec<T>, as at https://example.com/a_b?c=1&d or www.example.com.

  ```
  this is not Rust
  ```

      nor is this
  # Nor a heading
  1. nor a list,
  continued */ here
fields:
  type: { type: string, description: "```rust\npanic!()\n```" }
  self: { type: int8, description: "See [Missing], <b> and [^1]." }
  gen: int8
  2nd: int8
  重量: int8
  _rev: { type: int8, rust: revision }
  rev: int8
  all: int8
  contract: int8
  string: { type: struct, fields: { a: string } }
  option: { type: struct, optional: true, fields: { some: { type: int8, optional: true } } }
  result: { type: enum, values: [ok, err, self, 1st, ALL] }
  vec: { type: list, of: { type: struct, fields: { box: int8 } } }
  sign: { type: enum, values: { "+": { rust: Plus, description: "> 0" }, "-": { rust: Minus } } }
