import { $, element } from "./dom.js";
import { Grid } from "./grid.js";
import { Viewer } from "./viewer.js";

const number = (value) => value.toLocaleString("en");

addEventListener("unhandledrejection", ({ reason }) => {
  $("error").textContent = reason.message;
  $("error").hidden = false;
});
for (const action of ["click", "submit", "drop", "change"]) {
  addEventListener(action, () => ($("error").hidden = true), { capture: true });
}

async function ask(path, method = "GET", body = undefined) {
  const json = body && !(body instanceof FormData);
  const response = await fetch(path, {
    method,
    body: json ? JSON.stringify(body) : body,
    headers: json ? { "Content-Type": "application/json" } : {},
  }).catch(() => {
    throw new Error("pointspeak ui is not running any more. Start it again and reload.");
  });
  if (response.ok) return response.json();
  if (response.status === 404) throw new Error("pointspeak ui was started again. Reload the page.");
  if (response.status === 500) throw new Error("That failed; the terminal has the details.");
  throw new Error((await response.json()).detail);
}

/** Gives a function that passes a promise's value on only if no later promise was given to it. */
function latest() {
  let newest;
  return async (promise, use) => {
    newest = promise;
    const value = await promise;
    if (newest === promise) await use(value);
  };
}

const { api, folder } = await ask("/api");
const describe = (rows) => ask(`${api}/objects?${rows.map((row) => `row=${row}`).join("&")}`);
const grid = new Grid($("grid"), {
  describe,
  picture: (row) => `${api}/objects/${row}/thumbnail`,
  choose,
});
const [latestRows, latestObject, latestShape] = Array.from({ length: 3 }, latest);
let query = {};
let ranking = "";
let filter = {};
let chosen = null;
let viewer;
let countsDue = 0;

function showRows(rows, options) {
  const order = ranking || (Object.keys(filter).length ? "least probable first" : "");
  const count = `${number(rows.length)} object${rows.length === 1 ? "" : "s"}`;
  $("status").textContent = order ? `${count}, ${order}` : count;
  grid.show(rows, options);
}

function list(options) {
  const parameters = new URLSearchParams({ ...query, ...filter });
  return latestRows(ask(`${api}/rows?${parameters}`), (rows) => showRows(rows, options));
}

function search(newQuery, description) {
  [query, ranking] = [newQuery, description];
  $("words").value = query.words ?? "";
  $("status").textContent = "Searching…";
  return list();
}

function setFilter(newFilter) {
  filter = newFilter;
  for (const button of $("filters").children) {
    button.ariaPressed = button.value === JSON.stringify(filter);
  }
}

function showCounts({ all, uncertain, corrected, labels }) {
  const choices = [
    ["All", all, {}],
    ["Uncertain", uncertain, { only: "uncertain" }],
    ["Corrected", corrected, { only: "corrected" }],
    ...labels.map(([label, count]) => [label, count, { label }]),
  ];
  const buttons = choices.map(([title, count, choice]) => {
    const onclick = () => {
      setFilter(choice);
      // Only the server's own queries can be filtered, and a dropped file is not kept there.
      if (!Object.keys(query).length) ranking = "";
      return list();
    };
    const parts = [element("span", {}, title), element("span", {}, number(count))];
    return element("button", { value: JSON.stringify(choice), title, onclick }, ...parts);
  });
  $("filters").replaceChildren(...buttons);
  setFilter(filter);
}

function showObject({ name, label, uncertain, corrected, top }) {
  const own = chosen !== null;
  $("name").textContent = name;
  $("label").value = label;
  $("note").textContent = [
    corrected && "You gave this label; the object is an example of it.",
    uncertain && "No label fits well.",
    !own && "This file is not in the collection.",
  ].filter(Boolean).join(" ");
  $("correction").hidden = $("actions").hidden = !own;
  $("undo").hidden = !corrected;
  const buttons = top.map(([choice, probability]) =>
    element(
      "button",
      { disabled: !own, title: own ? `Correct to ${choice}` : "", onclick: () => correct(choice) },
      element("span", {}, choice),
      element("progress", { value: probability }),
      element("span", {}, `${Math.round(100 * probability)}%`),
    ),
  );
  $("top").replaceChildren(...buttons);
}

async function open(row, object, geometry) {
  chosen = row;
  grid.mark(row);
  $("hint").hidden = true;
  $("object").hidden = false;
  viewer?.clear();
  await Promise.all([
    latestObject(object, ([described]) => showObject(described)),
    latestShape(geometry, (shape) => (viewer ??= new Viewer($("viewer"))).show(shape)),
  ]);
}

function choose(row) {
  return open(row, describe([row]), ask(`${api}/objects/${row}/geometry`));
}

/** One request at a time, or quick corrections would use up the browser's connections. */
async function recount() {
  if (countsDue++) return;
  try {
    for (let done = 0; done < countsDue; ) {
      done = countsDue;
      showCounts(await ask(`${api}/counts`));
      // A dropped file's ranking is never filtered, so it stays.
      if (Object.keys(filter).length) await list({ keepPlace: true });
    }
  } finally {
    countsDue = 0;
  }
}

/** What is in sight comes first; the counts need every object. */
async function showLabels() {
  grid.refresh();
  if (chosen !== null) await latestObject(describe([chosen]), ([object]) => showObject(object));
  const { typed, classes } = await ask(`${api}/labels`);
  $("classes").replaceChildren(...classes.map((value) => element("option", { value })));
  recount();
  return typed;
}

async function showLabelList() {
  const typed = await showLabels();
  $("labels").value = typed.join(typed.some((label) => /[,;]/.test(label)) ? "\n" : ", ");
}

async function correct(label) {
  await ask(`${api}/objects/${chosen}/label`, "PUT", { label });
  await showLabels();
}

async function drop(files) {
  if (!files.length) return;
  const form = new FormData();
  for (const file of files) form.append("files", file);
  const before = $("status").textContent;
  $("status").textContent = "Reading the file…";
  const answer = ask(`${api}/drop`, "POST", form);
  answer.catch(() => ($("status").textContent = before));
  await latestRows(answer, ({ rows, name, object, geometry }) => {
    [query, ranking, $("words").value] = [{}, `most like ${name} first`, ""];
    setFilter({});
    showRows(rows);
    if (object) return open(null, [{ ...object, name }], geometry);
  });
}

function onSubmit(form, act) {
  $(form).addEventListener("submit", async (event) => {
    event.preventDefault();
    await act();
  });
}

onSubmit("search", () => {
  const words = $("words").value.trim();
  return words ? search({ words }, `best match for “${words}” first`) : search({}, "");
});
onSubmit("correction", () => correct($("label").value));
onSubmit("label-list", async () => {
  const button = $("label-list").querySelector("button");
  Object.assign(button, { disabled: true, textContent: "Applying…" });
  try {
    await ask(`${api}/labels`, "PUT", { text: $("labels").value });
    await showLabelList();
  } finally {
    Object.assign(button, { disabled: false, textContent: "Apply" });
  }
});
$("words").oninput = () => $("words").value || search({}, "");
$("similar").onclick = () => search({ like: chosen }, `most like ${$("name").textContent} first`);
$("undo").onclick = async () => {
  await ask(`${api}/objects/${chosen}/label`, "DELETE");
  await showLabels();
};
$("choose").onclick = () => $("files").click();
$("files").onchange = () => drop([...$("files").files]).finally(() => ($("files").value = ""));
for (const type of ["dragover", "dragleave", "drop"]) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") drop([...event.dataTransfer.files]);
  });
}

$("export").href = `${api}/results.csv`;
$("folder").textContent = folder;
document.title = `${folder} · pointspeak`;
list();
showLabelList();
