contract: rejections
version: 1.0.0
fields:
  source: string
  line: int64
  offset: { type: int64, nullable: true }
  sha256: { type: string, nullable: true }
  code: string
  path: string
  message: string
  also: { type: list, of: { type: struct, fields: { code: string, path: string, message: string } } }
  truncated: { type: bool, default: false }
