"""A module for each command: a docstring for its help, `add_arguments(parser)` and `run(args)`.

They import NumPy only inside `run`, so that help is quick.
"""

# The name of each one's module, which is imported only if it is needed.
COMMANDS = {
    "train": "train",
    "predict": "predict",
    "evaluate": "evaluate",
    "show": "show",
    "gains": "gains",
    "rules": "rules",
    "cv": "cv",
    "consult": "consult",
    "c4.5": "original",
}
