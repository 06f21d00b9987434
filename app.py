"""Start ALO Lab. `python app.py --help` lists the options."""

import sys

from alo.cli import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
