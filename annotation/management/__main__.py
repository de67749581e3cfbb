from annotation.management import main

main()
