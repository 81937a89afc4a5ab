const inWords = new Intl.Collator(undefined, { numeric: true }).compare;

for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const numeric = heading.classList.contains("number");
    const was = heading.getAttribute("aria-sort");
    const descending = was ? was === "ascending" : numeric;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const body = heading.closest("table").tBodies[0];
    const key = (row) => row.cells[heading.cellIndex].dataset.key;
    const order = (a, b) => (!a || !b ? !a - !b : (descending ? -1 : 1) * (numeric ? a - b : inWords(a, b)));
    body.append(...[...body.rows].sort((a, b) => order(key(a), key(b))));
  });
}

const tip = document.getElementById("tip");
for (const kind of ["pointermove", "pointerdown"]) {
  document.addEventListener(kind, ({ target, clientX, clientY }) => {
    tip.textContent = target.dataset?.tip ?? "";
    tip.hidden = !tip.textContent;
    tip.style.left = "0";
    tip.style.left = `${Math.max(4, Math.min(clientX + 12, innerWidth - tip.offsetWidth - 20))}px`;
    tip.style.top = `${Math.max(4, clientY - tip.offsetHeight - 12)}px`;
  });
}
document.addEventListener("scroll", () => (tip.hidden = true));
