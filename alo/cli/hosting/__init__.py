"""Putting the app on a Hugging Face Space, and exporting the static site."""
