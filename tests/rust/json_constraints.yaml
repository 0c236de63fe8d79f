contract: settings
version: 1.0.0
unknown: keep
unknown_fields: { type: map, of: bool }
fields:
  step: { type: int32, multiple_of: 5 }
  id: { type: json, any_of: [{ type: int64, min: -1 }, { type: string, format: uri }] }
  tree:
    type: json
    reference: node
    definitions:
      node: { type: list, of: { type: json, reference: node } }
