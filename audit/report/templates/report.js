// Filters and paging for the findings. Page text enters the document only as textContent.
const PAGE_SIZE = 10;
const VERDICTS = ["leak", "unchecked", "suspect", "clean"];
const byId = (id) => document.getElementById(id);
const filters = byId("filters");
const view = { matches: [], drawn: 0, passagesUnfolded: 2, onPassage: () => {} };

// The arrays follow the fields of Exhibit and Passage in evidence.py.
const exhibits = JSON.parse(byId("exhibit-data").textContent).map(
  ([caseId, , title, url, link, facts, passages]) => ({
    caseId, title, url, link, facts,
    passages: passages.map(
      ([id, verdict, decision, note, detector, facts, reason, before, quote, after, url, link]) =>
        ({ id, verdict, decision, note, detector, facts, reason, before, quote, after, url, link }),
    ),
  }),
);
const cases = new Map([...(filters?.elements.case ?? [])].map((one) => [one.value, one.dataset]));

const capitalised = (word) => word[0].toUpperCase() + word.slice(1);
const standing = (one) => ({ confirmed: "leak", dismissed: "clean" })[one.decision] ?? one.verdict;
const label = (verdict) => (verdict === "clean" ? "Warning" : capitalised(verdict));
const verdictOf = ({ passages }) => VERDICTS.find((v) => passages.some((p) => standing(p) === v));
const copyOf = (id) => byId(id).content.firstElementChild.cloneNode(true);

function fill(node, slot, text) {
  const target = node.querySelector(`[data-slot="${slot}"]`);
  target.textContent = text;
  target.hidden = !text;
  return target;
}

function point(anchor, href) {
  if (href) anchor.href = href;
  else anchor.removeAttribute("href");
}

function fillAddress(node, { url, link }) {
  const line = node.querySelector('[data-slot="url"]');
  line.hidden = !url;
  line.firstElementChild.textContent = url;
  point(line.firstElementChild, link);
}

function paintPassage(passage) {
  const { node, decision } = passage;
  node.className = `passage ${standing(passage)} ${decision}`;
  fill(node, "state", decision ? capitalised(decision) : label(passage.verdict));
  fill(node, "note", passage.note);
}

function paintVerdict(exhibit) {
  const verdict = verdictOf(exhibit);
  const dismissed = verdict === "clean" && exhibit.passages.some((one) => one.decision);
  fill(exhibit.node, "verdict", dismissed ? "Dismissed" : label(verdict)).className = `badge ${verdict}`;
}

function drawPassage(passage, exhibit) {
  const node = (passage.node = copyOf("passage-template"));
  for (const slot of ["reason", "before", "quote", "after"]) fill(node, slot, passage[slot]);
  fill(node, "facts", [passage.detector, passage.facts].filter(Boolean).join(" · "));
  node.querySelector("blockquote").hidden = !passage.quote;
  fillAddress(node, passage);
  paintPassage(passage);
  view.onPassage(passage, exhibit);
  return node;
}

function foldAway(passages, exhibit) {
  const fold = Object.assign(document.createElement("details"), { className: "more" });
  fold.appendChild(document.createElement("summary")).textContent =
    `${passages.length} more finding${passages.length === 1 ? "" : "s"}`;
  const draw = () => fold.append(...passages.map((one) => drawPassage(one, exhibit)));
  fold.addEventListener("toggle", draw, { once: true });
  return fold;
}

function drawExhibit({ exhibit, passages }) {
  const node = (exhibit.node = copyOf("exhibit-template"));
  const anchor = cases.get(exhibit.caseId)?.anchor;
  point(fill(node, "case", exhibit.caseId || "No case found"), anchor && `#${anchor}`);
  fill(node, "title", exhibit.title);
  fill(node, "facts", exhibit.facts);
  fillAddress(node, exhibit);
  paintVerdict(exhibit);
  const folded = passages.slice(view.passagesUnfolded);
  node.append(...passages.slice(0, view.passagesUnfolded).map((one) => drawPassage(one, exhibit)));
  if (folded.length) node.append(foldAway(folded, exhibit));
  return node;
}

function drawMore(count) {
  const nodes = view.matches.slice(view.drawn, view.drawn + count).map(drawExhibit);
  byId("exhibits").append(...nodes);
  view.drawn += nodes.length;
  const [drawn, matching, all] = [view.drawn, view.matches.length, exhibits.length];
  const among = matching < all ? ` that match, among ${all.toLocaleString("en")}` : "";
  byId("shown").textContent = matching
    ? `Pages and attempts with findings: ${drawn.toLocaleString("en")} shown of ${matching.toLocaleString("en")}${among}.`
    : "No finding matches.";
  byId("show-more").hidden = drawn === matching;
  return nodes;
}

function searchText(exhibit, one) {
  one.text ??= [
    exhibit.caseId, cases.get(exhibit.caseId)?.company, exhibit.title, exhibit.url, exhibit.facts,
    one.id, one.detector, one.facts, one.reason, one.before + one.quote + one.after, one.url, one.note,
  ].join("\n").toLowerCase();
  return one.text;
}

function applyFilters() {
  const wanted = Object.fromEntries(new FormData(filters));
  const words = wanted.text.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (exhibit) => (one) =>
    (!wanted.detector || one.detector === wanted.detector) &&
    (!wanted.decision || (one.decision || "undecided") === wanted.decision) &&
    words.every((word) => searchText(exhibit, one).includes(word));
  view.matches = exhibits
    .filter((one) => !wanted.case || one.caseId === wanted.case)
    .filter((one) => !wanted.verdict || verdictOf(one) === wanted.verdict)
    .map((exhibit) => ({ exhibit, passages: exhibit.passages.filter(fits(exhibit)) }))
    .filter(({ passages }) => passages.length);
  view.drawn = 0;
  byId("exhibits").replaceChildren();
  byId("clear").hidden = !Object.values(wanted).some(Boolean);
  drawMore(PAGE_SIZE);
}

function filterByCase(caseId) {
  filters.reset();
  filters.elements.case.value = caseId;
  applyFilters();
}

function reveal(hash) {
  let node = byId(hash.slice(1));
  for (; node; node = node.parentElement) if (node.tagName === "DETAILS") node.open = true;
}

const isTyping = (event) => event.target.matches("input, select, textarea");
const isPlainKey = (event) => !(event.ctrlKey || event.metaKey || event.altKey || isTyping(event));

function startFilters() {
  filters.hidden = false;
  filters.addEventListener("input", applyFilters);
  filters.addEventListener("submit", (event) => event.preventDefault());
  byId("clear").addEventListener("click", () => {
    filterByCase("");
    filters.elements.text.focus();
  });
  byId("show-more").addEventListener("click", () => {
    const [first] = drawMore(5 * PAGE_SIZE);
    first.tabIndex = -1;
    first.focus();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || !isPlainKey(event)) return;
    event.preventDefault();
    filters.elements.text.focus();
  });
  applyFilters();
}

document.addEventListener("click", ({ target }) => {
  const anchor = target.closest('a[href^="#"]');
  if (anchor?.dataset.case) filterByCase(anchor.dataset.case);
  if (anchor) reveal(anchor.hash);
});

// Paper cannot be unfolded, so the listed cases and all but the longest tables open for printing.
addEventListener("beforeprint", () => {
  const folded = [...document.querySelectorAll("[data-live] details:not([open])")].filter(
    (one) => !one.parentElement.closest("#more-cases") && one.querySelectorAll("tr").length <= 200,
  );
  for (const one of folded) one.open = true;
  addEventListener("afterprint", () => folded.forEach((one) => (one.open = false)), { once: true });
});

reveal(location.hash);
if (filters) startFilters();
