#!/usr/bin/env python
from annotation.management import main

if __name__ == "__main__":
    main()
