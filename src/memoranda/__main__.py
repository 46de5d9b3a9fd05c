import sys

from memoranda.assistant.frontends.cli import main

if __name__ == "__main__":
    sys.exit(main())
