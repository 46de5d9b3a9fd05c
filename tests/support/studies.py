"""An invented paper, with the sections of a real one."""

STUDY = """# Mulch and the Yield of Barley

Ida Tully¹, Bo Wu²

¹Department of Soil Science, University of Nowhere

This is an open-access article under the Creative Commons licence, on mulch and the yield of barley.

## Abstract

Background: Dry summers harm barley. Methods: We covered some fields with straw. Results: Yield rose under the straw.

## Introduction

We ask what effect mulch has on the yield of barley, compared with bare soil. Tilth is defined as how soil crumbles.

## Methods

### Plots

Treatments were allocated at random, drawn by lot. The yield of barley was weighed in August.

## Results

Barley under mulch gave a yield of 6.2 t, against 5.1 t on bare soil (p = 0.01).

## Discussion

Straw keeps soil cool, as others have seen.

### Limitations

We had only one season, on one farm.

## Conclusions

Farmers in dry regions should keep their straw.

## References

1. Bell A. The effect of mulch on the yield of barley compared with bare soil. Soil, 2001.
2. Roe B. Limitations of mulch. Soil, 2003.
"""


def write_study(folder, author="Tully", crop="barley"):
    text = STUDY.replace("Tully", author).replace("barley", crop).replace("Barley", crop.title())
    path = folder / f"{crop}.md"
    path.write_text(f"---\nauthors: [Ida {author}]\nyear: 2019\n---\n{text}", encoding="utf-8")
    return path
