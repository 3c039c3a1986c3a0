"""The home: where tables live, what each model has left to do, and what expires."""
