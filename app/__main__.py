from senserank.cli.main import main

main()
