"""Where the `omabox` program begins."""

import sys

from omabox.system import gc_tuning


def main() -> None:
    gc_tuning.start()
    words = sys.argv[3:] if sys.argv[1:2] in (["-b"], ["--box"]) else sys.argv[1:]
    if words[:1] == ["up"]:
        from omabox.host import spawning

        # It loads while the command line does.
        spawning.spare_keepers.append(spawning.spawn(spawning.KEEPER, ["omabox-keeper"]))
    try:
        from omabox.cli.main import main

        main()
    except ImportError as error:
        from omabox.setup.broken_installation import explain

        sys.exit(explain(error, words))
