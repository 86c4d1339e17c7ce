from omabox.cli.main import main

main()
