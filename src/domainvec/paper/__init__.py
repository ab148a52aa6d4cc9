"""Seyler & Zhai's study: its equations, its grid, its judge, and its tables and figure. Start at equations.py."""
