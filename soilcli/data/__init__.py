"""From a table to what is fitted: named data sets, the choice of columns, the audit, splits."""
