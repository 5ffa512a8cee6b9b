// The small signs of a status or a level. Each status has a shape and a word as well as a colour.
import { el, set, svg } from "./page.js";
import { lookUp } from "./words.js";

/** @import { Child } from "./page.js" */

/** @typedef {"critical" | "warning" | "info" | "ok" | "unknown" | "unused"} Status */

const disc = "M8 1.5a6.5 6.5 0 1 0 0 13a6.5 6.5 0 1 0 0-13Z";

/** @type {Record<Status, {word: string, outline: string, sign: string}>} */
const looks = {
  critical: { word: "Critical", outline: "M5.3 1.5h5.4l3.8 3.8v5.4l-3.8 3.8H5.3l-3.8-3.8V5.3Z", sign: "M5.75 5.75l4.5 4.5m0-4.5l-4.5 4.5" },
  warning: { word: "Warning", outline: "M8 1.75l6.75 12H1.25Z", sign: "M8 6v3.25M8 11.75h0" },
  info: { word: "Info", outline: disc, sign: "M8 7.5v3.75M8 4.75h0" },
  ok: { word: "OK", outline: disc, sign: "M5 8.25l2.125 2.125L11 6" },
  unknown: { word: "Unknown", outline: disc, sign: "M6 6.25a2 2 0 1 1 3 1.7c-.6.4-1 .6-1 1.2M8 11.75h0" },
  unused: { word: "Not used", outline: disc, sign: "M5.25 8h5.5" },
};

/**
 * Returns the class that colours a status. One that a later server brings is grey.
 * @param {Status} status
 */
export const tone = (status) => (lookUp(looks, status) ? status : "unknown");

/** @param {Status} status */
export const statusWord = (status) => looks[tone(status)].word;

/** @param {Status} status */
export function icon(status) {
  const { outline, sign } = looks[tone(status)];
  const drawing = svg("svg", { class: `icon ${tone(status)}`, viewBox: "0 0 16 16", "aria-hidden": true });
  drawing.append(svg("path", { d: outline }), svg("path", { d: sign }));
  return drawing;
}

/** @type {(status: Status, text?: string) => HTMLElement} */
export const pill = (status, text = statusWord(status)) => el(`span.pill.${tone(status)}`, icon(status), text);

/**
 * The levels are those at which a storage becomes a finding.
 * @param {number} percent
 * @returns {Status}
 */
export const levelOf = (percent) => (percent >= 95 ? "critical" : percent >= 85 ? "warning" : "info");

/** @type {(percent: number, level: Status, label: string) => HTMLElement} */
export const bar = (percent, level, label) =>
  set(el(`.bar.${tone(level)}`, set(el(""), { style: `width: ${Number(percent)}%` })), { role: "meter", "aria-label": label, "aria-valuenow": percent });

/** @type {(title: string, aside: Child, ...content: Child[]) => HTMLElement} */
export const section = (title, aside, ...content) => el("section", el(".row", el("h2", title), aside), content);
