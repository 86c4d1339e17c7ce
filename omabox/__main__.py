from omabox.cli.entry import main

main()
