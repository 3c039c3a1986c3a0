"""What the dbt project runs in Python: Arrow functions, model logic and file operations."""
