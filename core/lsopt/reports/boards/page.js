for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const ascending = heading.getAttribute("aria-sort") !== "ascending";
    for (const other of heading.parentElement.children) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const compare = heading.classList.contains("text")
      ? (a, b) => a.textContent.localeCompare(b.textContent, undefined, { numeric: true })
      : (a, b) => a.dataset.value - b.dataset.value;
    const body = heading.closest("table").tBodies[0];
    const cells = [...body.rows].map((row) => row.cells[heading.cellIndex]);
    const isFilled = (cell) => heading.classList.contains("text") || "value" in cell.dataset;
    const filled = cells.filter(isFilled).sort((a, b) => (ascending ? 1 : -1) * compare(a, b));
    // Cells without a value go last in either direction.
    for (const cell of [...filled, ...cells.filter((cell) => !isFilled(cell))]) body.append(cell.parentElement);
  });
}
