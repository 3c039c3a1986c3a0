"""Arrow functions and the logic of Python models. Nothing here knows of the store."""
