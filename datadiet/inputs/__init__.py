"""From the user's files and settings to rows that a staging model can select."""
