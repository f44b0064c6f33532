from frtkt_core.cli import main

main()
