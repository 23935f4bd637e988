"""The cheapest mix that meets the requirements, and the mixes to test next."""
