"""The public marts as a static open-data site."""
