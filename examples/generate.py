"""Write the made-up graphs of the docs. Each follows a few rules, with exceptions and gaps."""

import random
from collections.abc import Iterable
from itertools import product
from pathlib import Path

FOLDER = Path(__file__).parent
COUNTRIES = {
    ("England", "English"): ["Leeds", "Bristol", "York"],
    ("France", "French"): ["Lyon", "Nîmes", "Lille"],
    ("Germany", "German"): ["Köln", "Bremen", "Ulm"],
    ("Portugal", "Portuguese"): ["Porto", "Braga", "Évora"],
}
GIVEN = ["Ada", "Ben", "Cleo", "Dev", "Eva", "Finn", "Gita", "Hugo", "Ines", "Jon", "Kim", "Lena"]
FAMILY = ["Adler", "Brook", "Costa", "Dumas", "Ek", "Faber", "Gray", "Horn", "Ito", "Joly"]


def people(rng: random.Random) -> list[tuple[str, str, str]]:
    """People live where their company is, speak the language of that country, and marry within their city."""
    languages = {city: language for (_, language), cities in COUNTRIES.items() for city in cities}
    cities = list(languages)
    companies = [
        " ".join(name)
        for name in product(["Acme", "Birch", "Comet", "Delta", "Ember", "Flint"], ["Foods", "Labs", "Press"])
    ]
    seats = {company: cities[number % len(cities)] for number, company in enumerate(companies)}
    facts = [(city, "city in", country) for (country, _), towns in COUNTRIES.items() for city in towns]
    facts += [(country, "has language", language) for country, language in COUNTRIES]
    facts += [(company, "based in", city) for company, city in seats.items()]
    facts.append(("Ada Adler", "works at", "Acme Foods"))
    single: dict[str, str] = {}
    for person in [" ".join(name) for name in product(GIVEN, FAMILY)][1:]:
        company = rng.choice(companies)
        city = seats[company] if rng.random() < 0.95 else rng.choice(cities)
        own = [(person, "works at", company), (person, "lives in", city), (person, "speaks", languages[city])]
        facts += [fact for fact in own if rng.random() < 0.9]
        if city in single:
            spouse = single.pop(city)
            facts += [(person, "married to", spouse), (spouse, "married to", person)]
        elif rng.random() < 0.5:
            single[city] = person
    return facts


def drugs(rng: random.Random) -> tuple[list[tuple[str, str, str]], list[tuple[str, str, str]]]:
    """Facts and names. A drug treats the diseases that involve a gene it binds; few of these links are on record."""
    stems = ["Alo", "Bexa", "Cori", "Dula", "Emra", "Fino", "Gali", "Hexo", "Isu", "Juva"]
    medicines = {
        f"C{n:03}": "".join(p) for n, p in enumerate(product(stems, ["dine", "mol", "trex", "vane", "zil", "pex"]))
    }
    diseases = {f"D{n:03}": " ".join(p) for n, p in enumerate(product(FAMILY, ["fever", "palsy", "syndrome"]))}
    genes = {f"G{n:03}": f"ZQ{n + 1}" for n in range(80)}
    binds = {drug: rng.sample(list(genes), 3) for drug in medicines}
    involves = {disease: rng.sample(list(genes), 3) for disease in diseases}
    facts = [(drug, "binds", gene) for drug, bound in binds.items() for gene in bound]
    facts += [(disease, "involves", gene) for disease, involved in involves.items() for gene in involved]
    facts += [(a, "regulates", b) for a, b in product(genes, genes) if a != b and rng.random() < 0.03]
    links = [(drug, "treats", ill) for drug, ill in product(medicines, diseases) if {*binds[drug]} & {*involves[ill]}]
    facts += [link for link in links if rng.random() < 0.7]
    kinds = {"drug": medicines, "disease": diseases, "gene": genes}
    return facts, [(label, name, kind) for kind, names in kinds.items() for label, name in names.items()]


def bookshop(rng: random.Random) -> None:
    """Tables that each count from 1. A reader likes most books of two authors, and is cool about the others."""
    authors = [f"{given} {family}" for given, family in zip(GIVEN[::-1], FAMILY[::-1], strict=False)]
    titles = [
        f"The {word} {thing}"
        for word in ["Amber", "Broken", "Distant", "Hollow", "Last", "Quiet", "Salt", "Winter"]
        for thing in ["Bridge", "Garden", "Harbour", "Letter", "Orchard"]
    ]
    rng.shuffle(titles)
    by = {book: (book - 1) % len(authors) + 1 for book in range(1, len(titles) + 1)}
    books = [(book, title, by[book], rng.randrange(120, 600)) for book, title in enumerate(titles, 1)]
    books.append((len(titles) + 1, "Old Sea Songs", "", 64))  # by nobody that is known
    readers = [" ".join(name) for name in product(GIVEN[:5], FAMILY)]
    ratings = []
    for reader in range(1, len(readers) + 1):
        favourites = rng.sample(range(1, len(authors) + 1), 2)
        for book, author in by.items():
            if rng.random() < (0.75 if author in favourites else 0.04):
                stars = rng.choice([4, 5] if author in favourites else [1, 2, 3])
                ratings.append((reader, book, stars, f"2025-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}"))
    write("bookshop/authors.csv", ("authorID", "name"), enumerate(authors, 1))
    write("bookshop/books.csv", ("bookID", "title", "authorID", "pages"), books)
    write("bookshop/readers.csv", ("readerID", "name"), enumerate(readers, 1))
    write("bookshop/ratings.csv", ("readerID", "bookID", "stars", "date"), ratings)


def write(name: str, header: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> None:
    lines = (",".join(map(str, row)) + "\n" for row in [header, *sorted(rows)])
    (FOLDER / name).write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write("people.csv", ("head", "relation", "tail"), people(random.Random(0)))
    facts, names = drugs(random.Random(0))
    write("drugs.csv", ("head", "relation", "tail"), facts)
    write("drug-names.csv", ("id", "name", "type"), names)
    bookshop(random.Random(0))
