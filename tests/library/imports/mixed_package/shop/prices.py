from .tools.square import of

TOTAL = of(3) ^ 1
