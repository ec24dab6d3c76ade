"""Turns a file's bytes into value graphs. Nothing here looks at another file, so it is parallel and cached."""
