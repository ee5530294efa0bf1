import __main__
__main__.change()
