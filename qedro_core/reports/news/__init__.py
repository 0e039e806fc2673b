"""What `notify` tells people, and its words."""
