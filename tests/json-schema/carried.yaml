contract: carried
version: 1.0.0
fields:
  digits: { type: string, pattern: '^\d{2}$' }
  word: { type: string, non_blank: true, pattern: '(?i)^[a-k].+$', max_length: 6 }
  count: { type: uint8, coerce: numbers, max: 100, nullable: true, null_values: [""] }
  ratio: { type: float64, exclusive_min: 0, max: 1 }
  day: { type: date, optional: true }
  set: { type: list, unique: true, min_length: 1, max_length: 3, of: { type: enum, values: [a, b, c], nullable: true } }
  by_name: { type: map, max_length: 2, keys: { max_length: 4 }, of: json }
  open: { type: struct, unknown: keep, fields: { ip: { type: string, format: ipv4 }, flag: { type: bool, coerce: true } } }
