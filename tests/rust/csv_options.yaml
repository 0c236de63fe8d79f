contract: notes
version: 1.0.0
csv:
  delimiter: "\t"
  quote: none
  escape: "\\"
  header: false
  comment: "#"
  skip_footer: 1
  encoding: latin1
  decimal_mark: comma
  thousands_separator: "."
  empty_rows: keep
fields:
  text: { type: string, optional: true, nullable: true }
