// What a tab keeps between visits and across a reload, such as a query, or how far a view was scrolled.

import { project } from "./address.js";

/** An object that saves whatever is set on it. It is this project's own, unless `scope` says whose. */
export function keptInTab(name, defaults, scope = project()) {
  const key = JSON.stringify([name, scope]);
  const set = (values, field, value) => {
    values[field] = value;
    sessionStorage.setItem(key, JSON.stringify(values));
    return true;
  };
  return new Proxy({ ...defaults, ...JSON.parse(sessionStorage.getItem(key)) }, { set });
}

/** Drops all that was kept for another `owner`. Null is nobody. */
export function claimTab(owner) {
  if (sessionStorage.getItem("owner") !== owner) sessionStorage.clear();
  if (owner) sessionStorage.owner = owner;
}
