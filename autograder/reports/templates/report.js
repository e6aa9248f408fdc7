const byId = id => document.getElementById(id);
const table = byId("class"), body = table.tBodies[0], rows = [...body.rows];
const plain = text => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const texts = rows.map(row =>
  plain([row.dataset.aliases, ...[...row.cells].slice(0, -1).map(cell => cell.textContent)].join(" ")));
let group = null;

function narrow() {
  const words = plain(byId("search").value).split(/\s+/);
  rows.forEach((row, i) => {
    const inGroup = !group || row.dataset.groups.split(" ").includes(group.dataset.group);
    row.hidden = !(inGroup && words.every(word => texts[i].includes(word)));
  });
  byId("shown").textContent = `${rows.filter(row => !row.hidden).length} of ${rows.length}`;
  byId("group").hidden = !group;
  byId("group").textContent = group ? `${group.dataset.title} ×` : "";
}

byId("search").addEventListener("input", narrow);
byId("group").addEventListener("click", () => { group = null; narrow(); });
for (const link of document.querySelectorAll("a[data-group]")) {
  link.addEventListener("click", () => { group = link; byId("search").value = ""; narrow(); });
}

const {compare} = new Intl.Collator(undefined, {numeric: true});
for (const button of table.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const heading = button.parentNode, sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const order = heading.matches(".number") ? (a, b) => a - b : compare;
    const keyed = rows.map(row => [row.cells[heading.cellIndex].textContent.trim(), row]);
    keyed.sort(([a], [b]) => !a - !b || sign * order(a, b));  // blanks last, either way
    body.replaceChildren();  // moving rows within a live table takes quadratic time
    body.append(...keyed.map(([, row]) => row));
  });
}
