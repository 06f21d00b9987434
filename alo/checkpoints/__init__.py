"""Run folders: `weights.safetensors`, `manifest.json` and `steps.csv`."""
