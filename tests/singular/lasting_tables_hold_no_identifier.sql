-- No text in a lasting table is an address or an id that the private rows hold.
{{ (kept_identifiers() if execute else '') or "select '' as table_name where false" }}
