// Runs that wait for the user's word, wherever the user is. The server is asked for as long as any run goes on.

import { get } from "../api.js";
import { fill, h, icon } from "../parts/dom.js";
import { hasOpened } from "../state/account.js";
import { link, project, viewParts } from "../state/address.js";

const PAUSE = 2000; // milliseconds
const WORDS = { approval: "A call needs approval", steering: "A plan is ready" };
const signs = document.getElementById("waiting");
let latest = new AbortController();
let shown = "[]";
let pause;

export function isAwaited() {
  return signs.childElementCount > 0;
}

export async function watchRuns() {
  clearTimeout(pause);
  latest.abort();
  const { signal } = (latest = new AbortController());
  const runs = await get("/runs", {}, signal).catch(() => []); // a view says so, if the server is away
  if (signal.aborted) return;
  if (runs.length) pause = setTimeout(watchRuns, PAUSE);
  const waiting = runs.filter(({ asks }) => asks).map((run) => ({ ...run, isHere: isShown(run), from: project() }));
  if (shown === (shown = JSON.stringify(waiting))) return;
  fill(signs, waiting.map(sign));
  dispatchEvent(new Event("awaited"));
}

function isShown(run) {
  return run.project === project() && viewParts()[1] === run.session;
}

function sign({ asks, project: its, session, isHere, from }) {
  const href = (its === from ? "" : `?${new URLSearchParams({ project: its })}`) + link("chat", session);
  return h(isHere ? "a.here" : "a", { href }, icon("alert"), WORDS[asks]);
}

addEventListener("focus", () => hasOpened() && watchRuns());
