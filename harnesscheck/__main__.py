"""The `harnesscheck` program, and `python -m harnesscheck`."""

import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 4_000_000


def run() -> None:
    # A run's values live until it ends. Scanning them, on the way and at exit, took a quarter of a large review.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    from harnesscheck.cli import main

    try:
        main(prog_name="harnesscheck")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
