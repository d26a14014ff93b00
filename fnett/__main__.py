from fnett.cli.main import main

main()
