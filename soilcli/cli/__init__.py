"""The commands: arguments in, messages and exit status out."""
