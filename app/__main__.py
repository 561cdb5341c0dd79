from senserank.cli import main

main()
