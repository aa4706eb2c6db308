// Joins the parts.

function applyFilters() {
  showFindings();
  markChosenScore();
}

filters.search.addEventListener("input", applyFilters);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("change", ({ target }) => {
  if (target === filters.search) return;
  applyFilters();
  if (target === filters.package && target.value) {
    drawnPackage.value = target.value;
    showGraph();
  }
});
byId("clear").addEventListener("click", () => {
  form.reset();
  applyFilters();
});
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === filters.search) return;
  event.preventDefault();
  filters.search.focus();
});

setUpFilters();
showFindings();
byId("overview").hidden = !nodes.length || !packages.length;
if (!byId("overview").hidden) {
  setUpScores();
  setUpGraph();
}
