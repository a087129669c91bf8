const NEAR = 8; // More claims than the browser lays out above the screen.
const filter = document.getElementById("filter");
const search = document.getElementById("search");
const claims = [...document.querySelectorAll("article")];

// Case, accents and the underscores of a name make no difference.
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replaceAll("_", " ").toLowerCase();
const words = new Map(claims.map((claim) => [claim, folded(claim.dataset.words)]));

function applyFilter() {
  const kind = filter.querySelector(":checked").value;
  const wanted = folded(search.value).split(/\s+/).filter(Boolean);
  for (const claim of claims) {
    const fits = kind === "all" || claim.classList.contains(kind);
    claim.hidden = !fits || !wanted.every((word) => words.get(claim).includes(word));
  }
  for (const file of document.querySelectorAll(".file")) {
    file.hidden = !file.querySelector("article:not([hidden])");
  }
  const narrowed = kind !== "all" || wanted.length > 0;
  document.getElementById("overview").hidden = narrowed;
  const count = claims.filter((claim) => !claim.hidden).length;
  document.getElementById("shown").textContent = narrowed ? `Showing ${count} of ${claims.length}.` : "";
}

function narrow() {
  applyFilter();
  const top = document.querySelector("main").offsetTop;
  if (scrollY > top) scrollTo(0, top);
}

// A link must reach its target even when the filter or the search hides it.
function reveal(hash) {
  const place = hash.length > 1 && document.getElementById(decodeURIComponent(hash.slice(1)));
  if (!place) return;
  if (place.closest("[hidden]")) {
    search.value = "";
    filter.querySelector("[value=all]").checked = true;
    applyFilter();
  }
  if (place.matches("article, #overview > section")) {
    place.querySelector(":scope > details, :scope > .part > details")?.setAttribute("open", "");
  }
  // A claim is laid out only once it nears the screen, which would push the target down again.
  const shown = claims.filter((claim) => !claim.hidden);
  for (const claim of shown.slice(0, shown.indexOf(place) + 1).slice(-NEAR)) {
    claim.style.contentVisibility = "visible";
  }
  place.scrollIntoView();
}

function highlight(hash) {
  for (const arc of document.querySelectorAll(".arc")) {
    arc.classList.toggle("lit", arc.dataset.ends.split(" ").includes(hash));
  }
}

const target = (event) => event.target.closest("a[href]")?.getAttribute("href") ?? "";
filter.addEventListener("change", narrow);
search.addEventListener("input", narrow);
document.addEventListener("click", (event) => reveal(target(event)));
window.addEventListener("hashchange", () => reveal(location.hash));
for (const type of ["pointerover", "focusin"]) {
  document.getElementById("graph")?.addEventListener(type, (event) => highlight(target(event)));
}
window.addEventListener("pageshow", () => {
  applyFilter();
  reveal(location.hash);
});
