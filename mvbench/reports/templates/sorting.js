// A cell sorts by its first number. Times carry a tag when the hardware differs, and then sort
// within that tag. Cells without a number stay last.
function keyOf(cell) {
  const text = (cell.querySelector("summary") ?? cell).textContent.trim();
  if (cell.classList.contains("text")) return { group: "", value: text };
  const number = parseFloat(text.replaceAll(",", "")) * (/ min\b/.test(text) ? 60 : 1);
  if (Number.isNaN(number)) return { group: "none", value: 0 };
  return { group: text.match(/\((H\d+)\)$/)?.[1] ?? "", value: number };
}

for (const button of document.querySelectorAll("th button")) {
  button.addEventListener("click", () => {
    const header = button.parentElement, body = header.closest("table").tBodies[0];
    const sign = header.getAttribute("aria-sort") === "descending" ? 1 : -1;
    for (const other of header.parentElement.cells) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const order = (a, b) => a.localeCompare?.(b, "en", { numeric: true }) ?? a - b;
    const rows = [...body.rows].map((row) => ({ row, ...keyOf(row.cells[header.cellIndex]) }));
    rows.sort((a, b) => order(a.group, b.group) || sign * order(a.value, b.value));
    body.append(...rows.map(({ row }) => row));
  });
}
