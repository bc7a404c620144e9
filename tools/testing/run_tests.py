#!/usr/bin/env python3
"""Runs the unittest files named as arguments. Bazel's --test_filter selects tests by name."""

import os
import sys
import unittest


def main() -> int:
    sys.dont_write_bytecode = True
    sys.path[0] = os.getcwd()
    only = os.environ.get("TESTBRIDGE_TEST_ONLY")
    arguments = [*sys.argv, *(["-k", only] if only else [])]
    result = unittest.main(module=None, argv=arguments, verbosity=2, exit=False).result
    return 0 if result.wasSuccessful() and result.testsRun > 0 else 1


if __name__ == "__main__":
    sys.exit(main())
