contract: json_constraints
version: 1.0.0
unknown: keep
unknown_fields: { type: map, keys: { pattern: ^x_ }, of: int8 }
fields:
  mail: { type: string, format: email }
  host: { type: string, format: hostname, max_length: 8 }
  link: { type: string, format: uri }
  seen: { type: string, format: date_time }
  even: { type: int8, multiple_of: 2, min: 101 }
  price: { type: decimal, precision: 9, scale: 2, multiple_of: 0.05 }
  ratio: { type: float64, multiple_of: 0.1, min: 0.25, max: 0.95 }
  id: { type: json, one_of: [{ type: int8, coerce: numbers }, { type: string, max_length: 2 }], none_of: [{ type: json, constants: [0] }] }
  pair: { type: json, nullable: true, prefix_items: [bool, string], rest: bool }
  labels: { type: json, key_patterns: { ^a: bool } }
  tree:
    type: json
    reference: node
    definitions:
      node: { type: json, any_of: [bool, { type: list, of: { type: json, reference: node } }] }
