from rollkeeper_cli.main import main

main()
