for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = heading.closest("table").tBodies[0];
    const text = (row) => row.cells[heading.cellIndex].textContent.trim();
    const number = (row) => Number(text(row).replaceAll(",", ""));
    const rows = [...body.rows];
    const order = rows.some((row) => Number.isNaN(number(row)))
      ? (a, b) => text(a).localeCompare(text(b), "en", { numeric: true })
      : (a, b) => number(a) - number(b);
    body.append(...rows.sort((a, b) => !text(a) - !text(b) || sign * order(a, b))); // blanks last
  });
}
