contract: everything
version: 1.2.3-rc.1
description: "Two lines: one with \"quotes\",\n# and one like a comment. "
record: Thing
key: [id, owner.code]
unknown: drop
null_values: [NA, "", "null"]
types:
  code: { type: string, pattern: '^[A-Z]\d+$', min_length: 2, max_length: 8, description: A code. }
fields:
  id: { type: uint64, min: 1, max: 18446744073709551614, coerce: true }
  owner:
    type: struct
    flatten: true
    column: by
    unknown: keep
    fields:
      code: code
      "true": { type: code, optional: true, nullable: true, track_presence: true, rust: yes }
  "a: b": { type: bool, coerce: true, default: false, column: a_b }
  "007": { type: int8, exclusive_min: -5, exclusive_max: 5, nullable: true, null_values: [0, "-"] }
  ratio: { type: float32, exclusive_min: 0.1, max: 1e10, non_finite: true, default: 0.5 }
  zero: { type: float64, default: -0.0 }
  price: { type: decimal, precision: 38, scale: 2, min: -123456789012345678901234567890.25, default: 1.50 }
  uuid: { type: string, format: uuid, normalize: [trim, lowercase], non_blank: true }
  text: { type: string, default: "1.0", coerce: true }
  land: { type: enum, values: [NO, 007, 1.10, "null", "", "a, b"], default: "NO" }
  sign: { type: enum, values: { "+": { rust: Plus, description: Up. }, "-": { rust: Minus } } }
  day: { type: date, format: "%d.%m.%Y", min: 2000-01-01, default: 02.01.2024 }
  clock: { type: time, exclusive_max: "18:00:00" }
  seen: { type: datetime, unit: ns, zone: none, max: "2100-01-01T00:00:00" }
  stamp: { type: datetime, unit: ms, format: epoch_s, min: "2000-01-01T01:00:00+01:00" }
  wall: { type: datetime, zone: Europe/Oslo, format: [iso8601, "%d.%m.%Y %H:%M", epoch_ns], coerce: true }
  elapsed: { type: duration, unit: ms, exclusive_min: PT0S, default: PT90M }
  digest: { type: binary, min_length: 1, max_length: 32, default: 1234 }
  rows:
    type: list
    table: rows
    parent_key: [thing, thing_owner]
    min_length: 1
    max_length: 9
    of:
      type: struct
      rust: Row
      unknown: reject
      fields:
        tags: { type: list, table: tags, unique: true, default: [x], of: { type: string, nullable: true } }
  counts: { type: map, keys: { non_blank: true, normalize: [uppercase] }, of: uint16, nullable: true, null_values: [[]] }
  rest: { type: json, default: { a: [1.0, null, "~"] } }
examples:
  reject:
    - { record: { id: 0 }, code: range, path: id }
