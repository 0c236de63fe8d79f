"""`peak_memory.py FILE COMMAND...` runs the command and writes its peak resident bytes to FILE.

A child process inherits its parent's peak, so the parent cannot be the harness, which imports the peers.
"""

import resource
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    status = subprocess.call(sys.argv[2:])
    unit = 1 if sys.platform == "darwin" else 1024
    Path(sys.argv[1]).write_text(str(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * unit))
    sys.exit(status)
