"""A short paper to hold claims to, and one that disagrees with it."""

RISE = "There was no significant increase in the frequency of ketoacidosis."
LEVEL = "The median C-peptide level was 0.26 ng/ml in those children."
TABLE = "Table 2. Stay in hospital, in days\n\n| Group | Median | Range |\n|---|---|---|\n| Closed | 6.5 | 2–19 |\n"
LATER = "The frequency of ketoacidosis doubled while clinics were closed."


def add_paper(memory, folder, author="Soler", year=2014, text=f"{RISE} {LEVEL}\n\n{TABLE}"):
    path = folder / f"{author}.md"
    front = f"title: Closed clinics according to {author}\nauthors: [Ana {author}, Bo Lee]\nyear: {year}"
    path.write_text(f"---\n{front}\n---\n\n## Results\n\n{text}\n", encoding="utf-8")
    return memory.documents.get(memory.import_file(path, embed=False).documents[0])
