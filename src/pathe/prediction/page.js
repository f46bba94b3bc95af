// Sorts and filters the rows that the page already holds. Each row is a tbody, so that its paths move with it.
const table = document.querySelector("table");
const rows = [...table.tBodies];
const texts = rows.map((row) => row.textContent.toLowerCase());
const form = document.querySelector("form");

function filter() {
  const words = form.words.value.toLowerCase().split(/\s+/);
  const least = Number(form.least.value);
  rows.forEach((row, place) => {
    row.hidden = Number(row.dataset.confidence ?? 0) < least || !words.every((word) => texts[place].includes(word));
  });
  const shown = rows.filter((row) => !row.hidden).length;
  form.querySelector("output").value = `${shown.toLocaleString("en")} of ${rows.length.toLocaleString("en")} rows`;
}

function sortBy(title) {
  const isNumber = title.classList.contains("number");
  const before = title.ariaSort;
  const bestIsHighest = ["confidence", "score", "priority"].includes(title.textContent);
  const descending = before ? before === "ascending" : bestIsHighest;
  const compare = isNumber ? (a, b) => a - b : new Intl.Collator(undefined, { numeric: true }).compare;
  const keyed = rows.map((row) => {
    const cell = row.rows[0].cells[title.cellIndex];
    return { row, key: isNumber ? Number(cell.dataset.value) : cell.textContent };
  });
  keyed.sort((a, b) => (descending ? compare(b.key, a.key) : compare(a.key, b.key)));
  for (const other of title.parentElement.cells) other.ariaSort = null;
  title.ariaSort = descending ? "descending" : "ascending";
  table.replaceChildren(table.tHead, ...keyed.map(({ row }) => row));
}

for (const title of table.tHead.rows[0].cells) title.addEventListener("click", () => sortBy(title));
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.hidden = false;
filter();
