
// Review: decisions show at once, and go to the server in order, in batches while it is busy.
const token = new URLSearchParams(location.search).get("token");
const drawnFrom = new WeakMap();
const unsent = new Map();
const history = [];
const sharingId = new Map();
let sending = false;

for (const exhibit of exhibits) {
  for (const passage of exhibit.passages) {
    if (!sharingId.has(passage.id)) sharingId.set(passage.id, []);
    sharingId.get(passage.id).push({ passage, exhibit });
  }
}

function paintControls({ node, decision, note }) {
  for (const button of node.querySelectorAll("button")) {
    if (button.dataset.decision === "undecided") button.disabled = !decision;
    else button.setAttribute("aria-pressed", button.dataset.decision === decision);
  }
  node.querySelector("input").value = note;
}

function announce(text, failed = false) {
  const decided = [...sharingId.values()].filter(([{ passage }]) => passage.decision).length;
  const progress = `${decided.toLocaleString("en")} of ${sharingId.size.toLocaleString("en")} decided.`;
  byId("saved").textContent = failed ? text : `${progress} ${text}`;
  byId("saved").classList.toggle("failed", failed);
}

function record(id, decision, note) {
  for (const { passage, exhibit } of sharingId.get(id)) {
    Object.assign(passage, { decision, note, text: undefined });
    if (passage.node) [paintPassage, paintControls].forEach((paint) => paint(passage));
    if (exhibit.node) paintVerdict(exhibit);
  }
  unsent.set(id, { id, decision: decision || "undecided", note });
  queueMicrotask(send);
}

function refresh(html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  const top = () => document.activeElement.getBoundingClientRect().top;
  const before = top();
  for (const part of document.querySelectorAll("[data-live]")) {
    const open = [...part.querySelectorAll("details[id][open]")].map((one) => one.id);
    part.replaceChildren(...fresh.getElementById(part.id).childNodes);
    for (const id of open) byId(id)?.setAttribute("open", "");
  }
  document.title = fresh.title;
  scrollBy(0, top() - before);
}

async function send() {
  if (sending || !unsent.size) return;
  sending = true;
  announce("Saving…");
  const batch = [...unsent.values()];
  try {
    const reply = await fetch("/decisions", {
      method: "POST",
      headers: { "Content-Type": "application/json", "X-Review-Token": token },
      body: JSON.stringify(batch),
    }).catch(() => Promise.reject(new Error("audit review is no longer running.")));
    if (!reply.ok) throw new Error(await reply.text());
    refresh(await reply.text());
  } catch (error) {
    announce(`Not saved: ${error.message}`, true);
    return;
  } finally {
    sending = false;
  }
  for (const one of batch) if (unsent.get(one.id) === one) unsent.delete(one.id);
  if (unsent.size) send();
  else announce("Saved.");
}

function decide(passages, decision) {
  history.push(passages.map((passage) => [passage, passage.decision]));
  for (const passage of passages) record(passage.id, decision, passage.note);
}

// Deciding moves on, so undo reaches back unless the finding in hand has a decision itself.
function undo(current) {
  const last = history.at(-1) ?? [];
  if (current?.decision && !last.some(([passage]) => passage === current)) {
    return record(current.id, "", current.note);
  }
  for (const [passage, earlier] of history.pop() ?? []) record(passage.id, earlier, passage.note);
  last[0]?.[0].node.focus();
}

function move(from, step) {
  const drawn = () => [...byId("exhibits").querySelectorAll(".passage")];
  const index = from ? drawn().indexOf(from) + step : 0;
  if (index >= drawn().length) drawMore(PAGE_SIZE);
  const next = drawn()[index];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: "center" });
}

function onKey(event) {
  const node = event.target.closest(".passage");
  const { passage, exhibit } = drawnFrom.get(node) ?? {};
  if (node && isTyping(event) && ["Enter", "Escape"].includes(event.key)) return node.focus();
  if (!isPlainKey(event)) return;
  const settle = (passages, decision, last) => {
    decide(passages, decision);
    move(last, 1);
  };
  const anywhere = { j: () => move(node, 1), k: () => move(node, -1), u: () => undo(passage) };
  // The whole page is dismissed only as far as it is on view: a filter may hide other findings.
  const onView = () => exhibit.passages.filter((one) => one.node?.isConnected);
  const onFinding = {
    J: () => move(onView().at(-1).node, 1),
    c: () => settle([passage], "confirmed", node),
    d: () => settle([passage], "dismissed", node),
    D: () => settle(onView(), "dismissed", onView().at(-1).node),
    n: () => node.querySelector("input").focus(),
  };
  const action = anywhere[event.key] ?? (node && onFinding[event.key]);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || "jk".includes(event.key)) action();
}

view.passagesUnfolded = Infinity;
view.onPassage = (passage, exhibit) => {
  const { node } = passage;
  drawnFrom.set(node, { passage, exhibit });
  node.tabIndex = -1;
  node.role = "group";
  node.ariaLabel = passage.reason || passage.detector;
  // A long page's heading scrolls away, and a passage cannot be judged without its case.
  node.addEventListener("focusin", () => {
    const textContent = [exhibit.caseId, exhibit.title, exhibit.facts].filter(Boolean).join(" · ");
    Object.assign(byId("in-hand"), { textContent, hidden: false });
  });
  node.addEventListener("change", ({ target }) => record(passage.id, passage.decision, target.value));
  node.addEventListener("click", ({ target: { dataset } }) => {
    if (!dataset.decision) return;
    decide([passage], dataset.decision === "undecided" ? "" : dataset.decision);
    node.focus();
  });
  paintControls(passage);
};

if (filters) {
  document.addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => unsent.size && event.preventDefault());
  applyFilters();
  announce("Press j to begin.");
}
