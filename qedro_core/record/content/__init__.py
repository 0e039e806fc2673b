"""What a record says, as plain values, and the one comparison of such values."""
