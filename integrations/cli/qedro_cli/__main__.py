"""`python -m qedro_cli` is the `qedro` command, for where that is not on the PATH."""

import sys

from qedro_cli.main import main

sys.exit(main())
