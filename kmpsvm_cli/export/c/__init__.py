"""The C header: its arrays, the templates of its code, and a replay of its floating-point arithmetic."""
