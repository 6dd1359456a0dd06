# The host side of operator projects, a library of its own.
