"""Tables in, figures and reports out. Nothing here computes an estimate."""
