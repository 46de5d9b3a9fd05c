// Who is signed in, and the projects that they may open.

import { get } from "../api.js";
import { claimVisit, project, rename } from "./address.js";
import { claimTab } from "./tab.js";
import { stay, token } from "./token.js";

const NOBODY = { name: null, read_only: false, projects: [] };
let known = NOBODY;

export function account() {
  return known;
}

/** Whether this page has ever shown what a token opens. */
export function hasOpened() {
  return known !== NOBODY;
}

/** One that isn't known may have been made since. */
export async function mayOpen(name) {
  if (!known.projects.includes(name)) await refreshAccount();
  return known.projects.includes(name);
}

export async function refreshAccount() {
  known = await get("/me");
}

/** Whether there is a token. An address with no project gets the last one used, or the first. */
export async function signIn() {
  if (token() && !hasOpened()) await refreshAccount();
  const owner = token() ? JSON.stringify([stay(), known.name]) : null;
  claimVisit(owner);
  claimTab(owner);
  if (!owner) return false;
  if (!project()) {
    const last = known.projects.find((name) => name === localStorage.lastProject);
    rename(`?${new URLSearchParams({ project: last ?? known.projects[0] })}${location.hash}`);
  }
  localStorage.lastProject = project();
  return true;
}
