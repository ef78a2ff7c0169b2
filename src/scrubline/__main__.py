from scrubline._cli import main

main()
