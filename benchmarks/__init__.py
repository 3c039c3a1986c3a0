"""datadiet beside its peers: `make bench`."""
