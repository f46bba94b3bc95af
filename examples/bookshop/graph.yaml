facts:
  - file: books.csv
    head: {column: authorID, type: author}
    relation: {value: wrote}
    tail: {column: bookID, type: book}
  - file: ratings.csv
    head: {column: readerID, type: reader}
    relation: {value: likes}
    tail: {column: bookID, type: book}
    where: stars >= 4
    time: date
entities:
  - file: authors.csv
    id: {column: authorID, type: author}
    name: name
  - file: books.csv
    id: {column: bookID, type: book}
    name: title
    attributes: [pages]
  - file: readers.csv
    id: {column: readerID, type: reader}
    name: name
