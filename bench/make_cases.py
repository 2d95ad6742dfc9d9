"""Writes the benchmark's cases without running them."""

from raybench.cases.cli import main

if __name__ == "__main__":
    main()
