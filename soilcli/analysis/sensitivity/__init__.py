"""How much each input matters to a fitted model. `registry.py` lists the methods."""
