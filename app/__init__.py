"""The Gradio page. It imports itself relatively, as the wheel installs it under another name."""

import alo.moved  # noqa: F401  for the paths of earlier releases
