"""What the end-to-end tests share. Nothing here uses profix's own code."""

from tools.testing import pprof
from tools.testing.case import PROFIX, SANITIZED, Run, TestCase, fixture, run_profix
from tools.testing.profiles import Frame, MappingSpec, build_profile, chains, stacks

__all__ = [
    "PROFIX",
    "SANITIZED",
    "Frame",
    "MappingSpec",
    "Run",
    "TestCase",
    "build_profile",
    "chains",
    "fixture",
    "pprof",
    "run_profix",
    "stacks",
]
