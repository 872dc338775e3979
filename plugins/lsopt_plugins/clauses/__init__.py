"""What the MaxSAT problem and its solvers are made of.

A problem that provides "clauses" has these fields in `p`. A literal is 2·variable plus the bit that makes
it true. No clause is empty, repeats a variable or weighs zero.

- `starts`, `literals`: clause c has the literals `literals[starts[c]:starts[c + 1]]`.
- `use_start`, `use_clause`: literal l is in the clauses `use_clause[use_start[l]:use_start[l + 1]]`.
- `weights`: what the value loses while each clause is falsified. It may be negative.
- `penalty`: the weight of hard clauses, more than the sizes of all other weights together.
- `ceiling`: the value if no clause were violated.

A clause is *violated* if it is falsified and its weight is positive, or satisfied and its weight is negative.
"""
