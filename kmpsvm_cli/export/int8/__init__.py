"""A model in integers: rounding it, replaying the header's arithmetic bit for bit, and counting its bytes."""
