"""Time and memory of mirobust beside its peers. Run it with `make bench`."""
