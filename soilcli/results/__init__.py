"""What a run finds, as typed values, and the one definition of each table that stores them."""
