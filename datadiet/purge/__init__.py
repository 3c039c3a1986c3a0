"""Delete old raw inputs.

`paths` and `contents` date a file, `plan` decides what may go, `guards` refuses what looks like a
mistake, and only `remove` touches the disk.
"""
