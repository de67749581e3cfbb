"""Write a generated catalogue with planted tastes, in the folder format.

Scale 1 is the size of the MVAL paper's data: 69,790 videos x 2,048, 6,680 viewers, 243,219 records.
"""

import argparse
from pathlib import Path

from tests.support.synthetic import Shape, generate, write_folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="multiplies videos, viewers and records")
    parser.add_argument("--visual-width", type=int, default=Shape.visual_width, help="0 for no features")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    shape = Shape(visual_width=args.visual_width).scaled(args.scale)
    write_folder(generate(shape, args.seed), args.folder)
    print(f"{shape.videos:,} videos, {shape.viewers:,} viewers, {shape.records:,} records in {args.folder}")


if __name__ == "__main__":
    main()
