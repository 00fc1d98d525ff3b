"""statbook under strain, on loopback. Each strain prints what it measured, and fails if that is out of bounds."""

import argparse
import re
import sys

from benchmarks.load import callers, harness, proxy, sizes

STRAINS = {strain.__name__: strain for module in (sizes, callers, proxy) for strain in module.STRAINS}


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"The strains are {', '.join(STRAINS)}.")
    parser.add_argument("patterns", nargs="*", help="run only the strains whose names match one (default: all)")
    pattern = "|".join(parser.parse_args().patterns)
    if not (chosen := [strain for name, strain in STRAINS.items() if re.search(pattern, name)]):
        parser.error(f"No strain matches. The strains are {', '.join(STRAINS)}.")
    print("| Strain | Result |\n|---|---|")
    for strain in chosen:
        strain()
    sys.exit(bool(harness.failures))


if __name__ == "__main__":
    main()
