"""`python -m lsopt_cli`."""

from lsopt_cli.main import main

main(prog_name="lsopt")
