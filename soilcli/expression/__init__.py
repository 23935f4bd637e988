"""The type that holds an equation or a sum of trees, and what can be done with it."""
