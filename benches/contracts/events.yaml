contract: events
version: 1.0.0
description: One record is one thing that a visitor did in an app.
record: Event
key: [event_id]
fields:
  event_id: { type: string, format: uuid }
  kind: { type: enum, values: [view, click, scroll, search, add_to_cart, purchase, sign_in, error] }
  occurred_at: { type: datetime, min: "2020-01-01T00:00:00Z" }
  received_at: datetime
  user_id: { type: int64, min: 1, nullable: true }
  session: { type: string, non_blank: true, max_length: 32 }
  platform: { type: enum, values: [web, android, ios, desktop] }
  country: { type: string, pattern: "^[A-Z]{2}$" }
  page: { type: string, min_length: 1, max_length: 2048 }
  position:
    type: struct
    nullable: true
    fields:
      lat: { type: float64, min: -90, max: 90 }
      lon: { type: float64, min: -180, max: 180 }
  duration_ms: { type: float64, min: 0 }
  score: { type: float64, min: 0, exclusive_max: 1 }
  amount: { type: float64, min: 0, max: 100000, nullable: true }
  retries: { type: int32, min: 0, max: 10 }
  cached: bool
  message: { type: string, non_blank: true, max_length: 500, nullable: true }
