"""Other people's models, from the Hub or a folder: span readers, and BLIP for photos."""
