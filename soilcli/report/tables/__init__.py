"""The tables: what each holds, and the files that they are written to."""
