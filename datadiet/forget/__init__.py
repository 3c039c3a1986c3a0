"""Take a page, a value or a day out of what is kept for ever.

`request` turns the arguments into digests, `values` and `days` add their changes to one commit,
and `datadiet.store.forgotten` keeps later runs clear of what went.
"""
