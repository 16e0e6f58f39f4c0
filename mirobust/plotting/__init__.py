"""Tables in, figures out. Nothing here computes an estimate."""
