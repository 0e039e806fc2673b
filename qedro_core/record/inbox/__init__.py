"""What waits for the officer, and the decisions that her choices come to."""
