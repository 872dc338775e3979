"""The conformance kit: what `lsopt plugins check` runs, for use in a plugin's own tests."""

from lsopt.testing.kit import Finding, Report, assert_conforms, check

__all__ = ["Finding", "Report", "assert_conforms", "check"]
