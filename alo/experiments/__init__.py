"""Many runs, or many questions. They return numbers, and `alo.report` words and draws them."""
