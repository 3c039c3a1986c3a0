"""The command line, and what dbt cannot do: purge, report and demo data."""
