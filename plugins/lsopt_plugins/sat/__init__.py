"""The help that a SAT solver (python-sat) gives to `solve` on formulas.

Literals here are those of DIMACS: the variable's number from 1, negated if it must be false. Each long
job is a generator that yields wherever it may be paused, and goes on from there in the next turn.
"""
