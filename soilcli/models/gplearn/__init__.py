"""Tree genetic programming by the gplearn library."""
