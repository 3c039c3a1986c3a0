"""One module for each engine, implementing `python_udfs.engine.Engine`."""
