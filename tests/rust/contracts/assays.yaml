contract: assays
version: 1.0.0
unknown: drop
record: Assay
pivot:
  index:
    day: date
    site: { type: enum, values: [north, south] }
  names: analyte
  metrics: [lead, PM2.5]
  values:
    level: { type: decimal, precision: 6, scale: 2, min: 0, nullable: true }
    flagged: bool
  keep_order: true
  allow_empty: true
