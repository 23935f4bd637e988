"""Tables as files: reading them as laboratories save them, and writing our own."""
