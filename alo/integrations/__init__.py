"""ALO inside other libraries' training loops."""
