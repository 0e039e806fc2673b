"""What `verify` finds in a seal."""
