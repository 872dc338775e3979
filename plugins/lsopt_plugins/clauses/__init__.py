"""The parts of clause weighting, and the gains that it shares with the MaxSAT problem.

They read the fields of a problem that provides "clauses", which docs/plugin-api.md lists. A literal is
2·variable plus the bit that makes it true. A clause is *violated* if it is falsified and its weight is
positive, or satisfied and its weight is negative.
"""
