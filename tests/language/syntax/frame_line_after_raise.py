import io


def in_handler():
    try:
        1 / 0
    except KeyError:
        pass
    except ZeroDivisionError as error:
        [][0]
        print(error)


def in_with():
    with io.StringIO():
        1 / 0
        print("unreached")


for function in (in_handler, in_with):
    try:
        function()
    except Exception as error:
        print(error.__traceback__.tb_next.tb_frame.f_lineno)
