// Dates, counts and origins in words.

import { account } from "../state/account.js";

const ORIGINS = { user: "You", assistant: "Assistant", tool: "Tool", document: "Document", web: "Web" };
const UPLOAD_FOLDER = /(?<![^\s"'(])[^\s"'(]*memoranda-upload-\w+[/\\]+/g; // as in file.py

export function day(at) {
  return at ? new Date(at).toLocaleDateString(undefined, { dateStyle: "medium" }) : "Date unknown";
}

export function month(at) {
  return at ? new Date(at).toLocaleDateString(undefined, { month: "long", year: "numeric" }) : "Date unknown";
}

export function dayOfMonth(at) {
  return at ? new Date(at).toLocaleDateString(undefined, { month: "short", day: "numeric" }) : "";
}

export function count(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString()} ${number === 1 ? noun : plural}`;
}

/** The role always shows, so that a speaker's name can't pass a page off as the user. */
export function origin({ role, speaker, said_by = null }) {
  const isOthers = role === "user" && said_by !== account().name;
  if (isOthers && (!speaker || speaker === role)) return `${said_by ?? "The owner"} (user)`;
  return speaker && speaker !== role ? `${speaker} (${role})` : (ORIGINS[role] ?? role);
}

/** A note has its paper's label, but isn't the paper's words. */
export function authorOf(turn) {
  if (!turn.label) return origin(turn);
  if (turn.role !== "user") return turn.label;
  return origin(turn) === "You" ? `Your note on ${turn.label}` : `Note on ${turn.label} by ${origin(turn)}`;
}

/** When and from whom. A document's date is seldom known, and that isn't worth saying. */
export function provenance(turn) {
  if (turn.label) return dotted(authorOf(turn), turn.page && `p. ${turn.page}`);
  return dotted((turn.at || turn.role !== "document") && day(turn.at), origin(turn));
}

/** Stored citations and steps may name the folder that held an upload, which means nothing to its sender. */
export function withoutUploadFolder(text) {
  return String(text).replace(UPLOAD_FOLDER, "");
}

/** Where a source was read, unless that is only a name inside memoranda. */
export function placeOf(url) {
  return url && !/^(library|memory):/.test(url) ? withoutUploadFolder(url).replace(/^(upload|tool|attached):/, "") : "";
}

export function dotted(...parts) {
  return parts.filter(Boolean).join(" · ");
}

export function listed(parts) {
  return new Intl.ListFormat("en").format(parts.filter(Boolean));
}

/** A document's stored text is Markdown, whose marks of a heading mean nothing in an excerpt. */
export function excerptOf({ role, text }) {
  return role === "document" ? text.replace(/^#+ /gm, "") : text;
}

export function linesOf(text) {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

export function size(bytes) {
  const [unit, scale] = bytes >= 1e6 ? ["MB", 1e6] : bytes >= 1e3 ? ["kB", 1e3] : ["B", 1];
  return `${(bytes / scale).toLocaleString(undefined, { maximumFractionDigits: 1 })} ${unit}`;
}

/** A turn's details can come from an imported file, so they may have any shape. */
export function listOf(value) {
  return Array.isArray(value) ? value.filter(Boolean) : [];
}
