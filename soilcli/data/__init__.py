"""Reading tables, named data sets, the audit and the splits."""
