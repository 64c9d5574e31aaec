#!/usr/bin/env python3
"""Runs the tests of this folder against a real etcd and kube-apiserver.

    run.py [-k PATTERN]...
"""

import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent

if __name__ == "__main__":
    sys.path.insert(1, str(HERE.parent / "tools"))
    arguments = [sys.argv[0], "discover", "--verbose", "--start-directory", str(HERE), *sys.argv[1:]]
    result = unittest.main(module=None, argv=arguments, exit=False, warnings="ignore").result
    sys.exit(0 if result.wasSuccessful() and result.testsRun and not result.skipped else 1)
