// What surrounds a view: the project, the recent chats, who is signed in, and the tab's title.

import { get } from "../api.js";
import { fill, h } from "../parts/dom.js";
import { dotted } from "../parts/format.js";
import { account, refreshAccount } from "../state/account.js";
import { link, project, viewParts } from "../state/address.js";
import { signOut } from "../state/token.js";
import { showProject } from "./projects.js";
import { isAwaited, watchRuns } from "./waiting.js";

const RECENT = 12;
const recent = document.getElementById("recent");
let latest = new AbortController();

document.getElementById("sign-out").addEventListener("click", signOut);
addEventListener("awaited", retitle);

/** What needs no server is shown at once. If the rest can't be had, the view says why. */
export async function refreshSidebar() {
  latest.abort();
  const { signal } = (latest = new AbortController());
  if (recent.dataset.project !== project()) fill(recent).dataset.project = project();
  showAccount();
  showProject();
  markCurrent();
  watchRuns();
  const [sessions] = await Promise.allSettled([get("/sessions", { limit: RECENT }, signal), refreshAccount()]);
  if (!sessions.value || signal.aborted) return;
  const links = sessions.value.map(({ id, title }) => h("a", { href: link("chat", id), title }, title || "Untitled"));
  fill(recent, links.length && h("h2.label", {}, "Recent"), links);
  markCurrent();
}

export function retitle() {
  const main = document.getElementById("main");
  const name = main.querySelector("[data-title]")?.dataset.title ?? main.querySelector("h1, h2")?.textContent;
  document.title = dotted(
    isAwaited() && "Waiting for you",
    name,
    !document.body.classList.contains("locked") && project(),
    "memoranda",
  );
}

function showAccount() {
  const { name, read_only } = account();
  document.body.classList.toggle("read-only", read_only);
  fill(document.getElementById("user"), dotted(name, read_only && "read-only"));
}

function markCurrent() {
  const [view, id] = viewParts();
  const here = view === "chat" ? link(view, id) : link(view);
  for (const each of document.querySelectorAll("#sidebar nav a")) {
    each.ariaCurrent = each.getAttribute("href") === here ? "page" : null;
  }
}
