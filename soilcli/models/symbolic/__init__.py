"""The search for short, safe equations."""
