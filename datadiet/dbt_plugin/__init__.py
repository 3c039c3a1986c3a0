"""The bridge from macros to Python, and the two engines: all that touches dbt's internals."""
