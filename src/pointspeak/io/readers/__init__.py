"""One module a format, each with `read(path, options)`, which yields the file's objects."""
