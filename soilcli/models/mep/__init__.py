"""Multi expression programming: every gene of a linear chromosome is a candidate equation."""
