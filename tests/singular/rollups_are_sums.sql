-- Each table that is more open than its lasting parent is exactly a sum over it.
{{ (rollup_differences() if execute else '') or "select '' as table_name where false" }}
