contract: payments
version: 1.0.0
description: One row is one payment, as a till system exports it.
record: Payment
key: [payment_id]
fields:
  payment_id: { type: int64, min: 1 }
  account: { type: string, non_blank: true, max_length: 32 }
  method: { type: enum, values: [card, wallet, transfer, cash, voucher] }
  status: { type: enum, values: [settled, pending, refunded, declined] }
  paid_at: { type: datetime, min: "2020-01-01T00:00:00Z" }
  settled_at: { type: datetime, nullable: true }
  amount: { type: decimal, precision: 12, scale: 2, min: 0 }
  rate: { type: float64, exclusive_min: 0 }
  risk: { type: float64, min: 0, max: 1, nullable: true }
  till: { type: int32, min: 1, nullable: true }
  country: { type: string, pattern: "^[A-Z]{2}$" }
  note: { type: string, non_blank: true, max_length: 200, nullable: true }
