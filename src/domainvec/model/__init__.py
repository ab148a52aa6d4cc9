"""The exported model, on NumPy alone. Nothing here trains."""
