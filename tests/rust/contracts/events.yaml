contract: events
version: 1.0.0
key: [id]
types:
  address: { type: struct, fields: { city: string } }
fields:
  id: int64
  payment:
    type: union
    optional: true
    tag: kind
    variants:
      card: { description: Paid by card., fields: { last4: { type: string, min_length: 4 } } }
      "+": { rust: Credit, unknown: keep }
      cash: { unknown: drop }
  moves:
    type: list
    default: []
    of: { type: union, variants: { stop: {}, go: address } }
tag: type
variants:
  click: { table: clicks, fields: { value: string } }
  purchase:
    table: purchases
    parent_key: [event_id]
    fields: { value: int64, count: { type: uint8, default: 1 } }
    computed: { total: value * count }
    checks: { positive: total > 0 }
  ship: { type: address, flatten: true }
  ping: {}
computed:
  is_large: purchase.total > 100
checks:
  even_ping: field("type") != "ping" || id != 1
