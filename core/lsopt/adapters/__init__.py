"""Functions, torch modules and Gymnasium environments as plugins, and problems as environments.

Code that cannot be compiled runs between the stages of the stepwise evaluator.
"""
