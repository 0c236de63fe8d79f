contract: everything
version: 2.1.0
description: Every type, with every option.
key: [id, origin.region]
null_values: [NA]
types:
  Point:
    type: struct
    fields:
      x: { type: float64, min: -90, exclusive_max: 90.5 }
      y: { type: float32, exclusive_min: 0, non_finite: true }
    checks: { off_the_line: x != 89.25 }
fields:
  id: { type: uint64, description: Unique within a region. }
  origin:
    type: struct
    flatten: true
    unknown: drop
    fields:
      region: { type: enum, values: [NO, "007", north-east] }
      host: { type: string, format: ipv4, optional: true }
  active: { type: bool, coerce: true, default: true }
  tiny: { type: int8, min: -5, max: 5, nullable: true, null_values: [-1, ""] }
  short: { type: int16, exclusive_min: 0, optional: true, nullable: true }
  medium: { type: int32, coerce: true, default: -7 }
  long: { type: int64, column: big, optional: true, nullable: true, track_presence: true }
  byte: { type: uint8, default: 0 }
  port: { type: uint16, nullable: true, default: 80 }
  count: { type: uint32, exclusive_max: 4000000000, optional: true }
  price: { type: decimal, precision: 20, scale: 2, min: -0.5, default: 1.25 }
  userName:
    { type: string, normalize: [trim, uppercase], non_blank: true, min_length: 2, max_length: 8, pattern: '^\w+$' }
  day: { type: date, format: "%d/%m/%Y", min: 2000-01-01, optional: true }
  clock: { type: time, max: "23:00:00", optional: true }
  seen: { type: datetime, optional: true }
  local: { type: datetime, zone: none, unit: ns, optional: true }
  epoch: { type: datetime, format: epoch_ms, unit: ms, optional: true }
  wall: { type: datetime, zone: Europe/Oslo, format: ["%d.%m.%Y %H:%M", epoch_us], coerce: true, optional: true }
  elapsed: { type: duration, unit: ms, max: P7D, optional: true }
  digest: { type: binary, max_length: 4, default: AP8= }
  at: { type: Point, optional: true, nullable: true }
  route: { type: list, of: { type: Point, nullable: true }, max_length: 3, default: [] }
  labels: { type: list, of: { type: string, coerce: true }, unique: true, min_length: 1, default: [new] }
  grid: { type: list, of: { type: list, of: { type: uint8, max: 9 } }, optional: true }
  scores: { type: map, keys: { max_length: 3 }, of: { type: float64, nullable: true }, max_length: 2, default: {} }
  packed: { type: list, encoded: json, of: { type: int8, encoded: json }, default: ["1"] }
  payload: { type: json, optional: true, nullable: true }
  parcels:
    type: list
    nullable: true
    table: parcels
    parent_key: [owner, region]
    of:
      type: struct
      rust: Parcel
      unknown: keep
      fields:
        code: { type: string, format: uuid }
        scans: { type: list, table: scans, of: date, default: [] }
      computed:
        last_scan: max(scans)
computed:
  cost: price * byte
  scanned: len(parcels[0].scans) > 0
checks:
  affordable: cost < 1e30
