"""The checks that a table goes through before anything is fitted to it."""
