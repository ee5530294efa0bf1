import sys


def attempt(error, reraises=False):
    try:
        try:
            raise error
        except* KeyError as keys:
            print("keys", repr(keys), sys.exception() is keys)
            if reraises:
                raise
        except* (OSError, ValueError):
            raise TypeError("new")
        else:
            print("never")
        finally:
            print("finally", sys.exception() is not None)
    except BaseException as left:
        print("left", repr(left))


attempt(KeyError(1))
attempt(KeyError(1), reraises=True)
attempt(IndexError(2))
mixed = lambda: ExceptionGroup("all", [KeyError(1), ExceptionGroup("inner", [ValueError(2), IndexError(3)])])
attempt(mixed())
attempt(mixed(), reraises=True)
