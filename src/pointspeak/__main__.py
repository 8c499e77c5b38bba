import sys

from pointspeak.cli import main

sys.exit(main())
