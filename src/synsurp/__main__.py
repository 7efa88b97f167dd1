from synsurp.cli import main

main()
