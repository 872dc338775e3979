"""What lsopt chooses when the user does not. No other package can change this table."""

DEFAULTS = {
    # Each purpose takes the first of its plugins that suits the problem.
    "problem": ("nk",),
    "encoder": ("tabu", "observation"),
    "network": ("deepsets", "mlp"),
    "head": ("argmax",),
    "local encoder": ("field",),  # if the head sweeps or the network is recurrent
    "local network": ("oscillator",),
    "local head": ("sweep",),
    "optimizer": ("cma-es",),
    "baseline": ("tabu",),  # the search that results are set beside
    "sampler": ("softmax",),  # the head of gradient trainers, if the chosen one has no distribution
    "solver": ("clause-weighting", "annealing"),
}
