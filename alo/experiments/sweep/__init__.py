"""Many runs from one small file, and the table of their scores."""
