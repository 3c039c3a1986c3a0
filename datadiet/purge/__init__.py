"""Delete old raw inputs.

`paths` and `contents` date a file, `plan` decides what may go, `rotations` finds what a run has
missed, `guards` refuses what looks like a mistake, and only `remove` touches the disk.
"""
