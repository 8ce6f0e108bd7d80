import sys

from robomem.cli.main import main

sys.exit(main())
