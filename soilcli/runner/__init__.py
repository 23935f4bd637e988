"""The plan of tasks, its execution, and the results drawn from it."""
