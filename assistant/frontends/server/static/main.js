// The shell: the view that the address names, and the keys that work everywhere.

import { chatView } from "./chat/view.js";
import { checkView } from "./checking/view.js";
import { libraryView } from "./library/list.js";
import { factsView } from "./memory/facts.js";
import { importView } from "./memory/imports.js";
import { timelineView } from "./memory/timeline.js";
import { closeBeside } from "./parts/beside.js";
import { empty, fill, focusables, toast, tryAgain } from "./parts/dom.js";
import { tablesView } from "./research/tables.js";
import { researchView } from "./research/view.js";
import { acceptDrops } from "./shell/drops.js";
import { lockView } from "./shell/lock.js";
import { refreshSidebar, retitle } from "./shell/sidebar.js";
import { startTheme } from "./shell/theme.js";
import { account, hasOpened, mayOpen, signIn } from "./state/account.js";
import { go, link, project, viewParts, visit } from "./state/address.js";
import { discardOthersDrafts } from "./state/drafts.js";
import { keptInTab } from "./state/tab.js";
import { holdsToken, startAfresh } from "./state/token.js";

const VIEWS = {
  chat: chatView,
  library: libraryView,
  research: researchView,
  tables: tablesView,
  check: checkView,
  timeline: timelineView,
  facts: factsView,
  import: importView,
};
const main = document.getElementById("main");
let place = null; // where the user is in the view that is shown, kept for its entry of the history
let leaving = new AbortController();

/** A view is given a signal that fires when the user leaves it, and the rest of the address. */
async function route() {
  if (!holdsToken()) return;
  const signal = leave();
  try {
    if (!(await signIn())) return lock();
    discardOthersDrafts();
    document.body.classList.remove("locked");
    refreshSidebar();
    const [name, ...parts] = viewParts();
    const open = !(await mayOpen(project())) ? noProjectView : Object.hasOwn(VIEWS, name) ? VIEWS[name] : chatView;
    const view = await open(signal, ...parts);
    if (!signal.aborted) show(view, keptInTab("place", {}, visit()));
  } catch (error) {
    if (!signal.aborted) show(failureView(error));
  }
}

/** The old view stays in sight until the next is ready, but can't be used: it may be of another project. */
function leave() {
  keepPlace();
  place = null;
  main.inert = true;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  closeBeside();
  leaving.abort();
  return (leaving = new AbortController()).signal;
}

function keepPlace() {
  if (!place) return;
  place.top = main.scrollTop;
  place.link = document.activeElement.matches("a") ? focusables(main).indexOf(document.activeElement) : -1;
}

/** A view marks what takes the keyboard with `data-focus`, and what must be in sight with `data-reveal`. */
function show(view, kept = null) {
  place = kept;
  fill(main, view).inert = false;
  retitle();
  (focusables(main)[kept?.link] ?? main.querySelector("[data-focus]") ?? main).focus({ preventScroll: true });
  main.scrollTop = kept?.top ?? 0;
  const revealed = main.querySelector("[data-reveal]");
  if (revealed && (kept?.top === undefined || revealed.dataset.reveal === "always")) revealed.scrollIntoView();
}

function lock() {
  leave();
  document.body.classList.add("locked");
  show(lockView());
}

/** A user isn't told whether another's project exists. */
function noProjectView() {
  if (account().name) return empty("Not your project", "Your token doesn't open it. Choose another.");
  return empty("No such project", "Choose another, or make a new one, under Project.");
}

function failureView(error) {
  if (error.status === 404) return empty("Nothing here", "It may have been forgotten, or belong to another project.");
  return empty("This can't be shown", error.message, tryAgain(route));
}

function shortcut(event) {
  const typing = event.target.closest("input, textarea, select, dialog");
  const search = (event.key === "/" && !typing) || (event.key === "k" && (event.ctrlKey || event.metaKey));
  if (!search) return;
  event.preventDefault();
  const field = main.querySelector("[type=search]");
  if (field) field.focus();
  else go(link("timeline"));
}

startTheme();
acceptDrops();
document.getElementById("skip").addEventListener("click", () => main.focus());
addEventListener("popstate", route);
addEventListener("redraw", route);
addEventListener("pagehide", keepPlace);
addEventListener("locked", () => (hasOpened() ? startAfresh() : lock()));
addEventListener("keydown", shortcut);
// What a button started and could not finish is told here, unless its view has a better place.
addEventListener("unhandledrejection", (event) => {
  if (event.reason.name !== "AbortError" && event.reason.status !== 401) toast(event.reason.message);
  event.preventDefault();
});
route();
