contract: activity
version: 1.0.0
description: A stream of ten event types, each with its own table.
key: [id]
tag: type
fields:
  id: { type: int64, min: 0 }
  at: datetime
  user_id: { type: int64, min: 1 }
variants:
  view:
    table: views
    fields:
      page: { type: string, max_length: 200 }
      referrer: { type: string, nullable: true }
      duration_ms: { type: int32, min: 0 }
  click:
    table: clicks
    fields:
      page: { type: string, max_length: 200 }
      element: { type: string, non_blank: true }
      position: { type: struct, fields: { x: int16, y: int16 } }
  scroll:
    table: scrolls
    fields:
      page: { type: string, max_length: 200 }
      depth: { type: float64, min: 0, max: 1 }
  search:
    table: searches
    fields:
      query: { type: string, non_blank: true }
      result_count: { type: int32, min: 0 }
      filters: { type: list, of: string }
  add_to_cart:
    table: cart_additions
    fields:
      sku: { type: string, non_blank: true }
      quantity: { type: int16, min: 1 }
      price: { type: decimal, precision: 9, scale: 2, min: 0 }
  purchase:
    table: purchases
    fields:
      order_id: { type: string, non_blank: true }
      total: { type: decimal, precision: 9, scale: 2, min: 0 }
      currency: { type: enum, values: [USD, EUR, GBP] }
      coupon: { type: string, optional: true }
  refund:
    table: refunds
    fields:
      order_id: { type: string, non_blank: true }
      total: { type: decimal, precision: 9, scale: 2, min: 0 }
      reason: string
  sign_in:
    table: sign_ins
    fields:
      country: { type: string, max_length: 2 }
      is_trusted_device: bool
  sign_out:
    table: sign_outs
    fields:
      signed_in_at: datetime
  error:
    table: errors
    fields:
      status: { type: int16, min: 400, max: 599 }
      message: string
      is_retryable: bool
