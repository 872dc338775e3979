"""The built-in trainers."""

import lsopt
from lsopt_plugins.trainers.cma import CmaEs
from lsopt_plugins.trainers.ppo import PpoClip, PpoKl
from lsopt_plugins.trainers.reinforce import Reinforce


@lsopt.hookimpl
def lsopt_plugins() -> list[type[lsopt.Plugin]]:
    return [CmaEs, Reinforce, PpoKl, PpoClip]
