"""Writes the types of the built-in families: python tools/python_stubs.py > python/priorly/distributions.pyi"""

import inspect

from priorly import distributions


def stub() -> str:
    names = sorted(distributions.__all__)
    lines = ["# Written by tools/python_stubs.py.", ""]
    lines += ["from priorly._distributions import Distribution", "from priorly._expression import ExprLike", ""]
    lines += ["__all__ = [", *(f'    "{name}",' for name in names), "]"]
    for name in names:
        family = getattr(distributions, name)
        parameters = ", ".join(f"{own}: ExprLike" for own in inspect.signature(family).parameters)
        lines += ["", f"def {name}({parameters}) -> Distribution:", f'    """{family.__doc__}"""']
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    print(stub(), end="")
