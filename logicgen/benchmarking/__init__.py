"""`bench`, and the tasks that Inspect finds by entry point."""
