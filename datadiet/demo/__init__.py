"""Made-up inputs for each area. Each module's `write` returns the settings that read its files."""
