"""From the lines of an access log, in any format, to the same fields."""
