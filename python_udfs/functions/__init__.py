"""Arrow functions. `FUNCTIONS` are callable from SQL on either engine, text in and text out."""

from python_udfs.functions.addresses import canonical_ip
from python_udfs.functions.distinct import over_distinct
from python_udfs.functions.urls import percent_decode

FUNCTIONS = {
    "canonical_ip": over_distinct(canonical_ip),
    "percent_decode": over_distinct(percent_decode),
}
