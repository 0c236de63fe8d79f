contract: orders
version: 1.0.0
description: One record is one order. Amounts are whole cents.
record: Order
key: [order_id]
fields:
  order_id: { type: string, non_blank: true }
  customer:
    type: struct
    fields:
      name: { type: string, non_blank: true }
      country: { type: string, non_blank: true, optional: true, nullable: true }
  items:
    type: list
    description: Null where the items are unknown, and empty where there are none.
    nullable: true
    table: items
    of:
      type: struct
      rust: Item
      fields:
        sku: { type: string, non_blank: true }
        qty: { type: int64, min: 1, max: 1000000 }
        unit_cents: { type: int64, min: 0, max: 1000000 }
      computed:
        line_cents: qty * unit_cents
  tags:
    type: list
    default: []
    of: { type: string, non_blank: true, normalize: [trim, lowercase] }
computed:
  total_cents: sum(items.line_cents)
examples:
  accept:
    - { order_id: A1, customer: { name: Customer 1 }, items: [{ sku: lamp, qty: 2, unit_cents: 12000 }] }
  reject:
    - record: { order_id: A2, customer: { name: Customer 2 }, items: [{ sku: lamp, qty: "2", unit_cents: 1 }] }
      code: type
      path: items[0].qty
