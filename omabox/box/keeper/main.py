"""The keeper's entry point. Importing this detaches the process and keeps the box ordered on its stdin."""

import os


def main() -> None:
    # The process that ran `up` waits for this half, and so is left with no child to reap.
    if os.fork():
        os._exit(0)
    os.dup2(1, 2)
    from omabox.box.keeper.opening import keep

    try:
        keep()
    except BaseException:
        import traceback

        traceback.print_exc()
    os._exit(0)


main()
