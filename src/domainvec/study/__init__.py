"""A study as a whole: its plan, its jobs, its answer and its page."""
