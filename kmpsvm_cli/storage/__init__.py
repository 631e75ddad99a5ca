"""What is kept on disk: its formats, their migrations, and writing that loses nothing."""
