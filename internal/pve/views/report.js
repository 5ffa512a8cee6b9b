// What the results of all checks share: a status, findings, what was not seen, and pages.
import { callAgain, canCallAgain, host } from "./host.js";
import { kindOf } from "./kinds.js";
import { icon, pill, section, statusWord, tone } from "./marks.js";
import { el, set } from "./page.js";
import { capitalized, count, dotted, sizeText, sum, withLocalTimes } from "./words.js";

/** @import { Note } from "./host.js" */
/** @import { Status } from "./marks.js" */
/** @import { Child } from "./page.js" */

/**
 * @typedef {object} Finding
 * @property {Status} severity
 * @property {string} check
 * @property {string} subject
 * @property {string} evidence
 * @property {string} next
 * @property {string} [cluster] Is set in an answer about all clusters.
 * @property {string} [server] Names the backup server on which it was found.
 * @property {string} [upid]
 * @property {number} [gib] Is the space that acting on it would free.
 */

/**
 * @typedef {object} Report
 * @property {Status} status Stands for all pages.
 * @property {Finding[]} [findings] Holds one page.
 * @property {number} [ignored]
 * @property {string[]} [unchecked]
 */

/** @type {(title: string, subtitle: string, status: Status) => HTMLElement} */
export const reportHeading = (title, subtitle, status) =>
  el("header.report", el("h1", title), pill(status, status === "unknown" ? "Incomplete" : undefined), subtitle && el("p.muted", subtitle));

/**
 * Sets the calls in a sentence apart, such as "delete_guest vmid=104 purge=true".
 * @param {string} text
 * @returns {Child}
 */
export function withCalls(text) {
  const call = /(?<=^|[ (])([a-z]+(?:_[a-z]+)+(?: [a-z_]+=\S*[^\s.,;:)])*)([,;:).]*)(?=$| )/;
  // A call keeps to one line where it can, together with the punctuation that follows it.
  return text.split(call).map((part, i, parts) => (i % 3 === 0 ? part : i % 3 === 1 && el("span.call", el("code", part), parts[i + 1])));
}

/** @param {Finding} finding */
function findingRow({ severity, check, cluster, server, subject, evidence, next, upid, gib }) {
  const owner = server ?? cluster;
  const what = el("h3", set(el("span.kind", kindOf(check)), { title: check }), " ", el("span.subject", owner && [el("span.owner", owner), " "], subject));
  return el(
    `li.${tone(severity)}`,
    icon(severity),
    el(".what", what, el("p.grade", gib !== undefined && el("strong.size", sizeText(gib)), el("span.severity", statusWord(severity)))),
    el("p.evidence", withLocalTimes(evidence)),
    el("p.next.muted", withCalls(next)),
    // The task's id is long, and only of use where the next step asks for it.
    upid && next.includes("upid") && el("p.muted", el("code", upid)),
  );
}

/**
 * Says which rows these are, where there are others. If the host allows calls, it can turn the page.
 * @param {number} shown
 * @param {Note} note
 */
export function pager(shown, { total = 0, next_offset }) {
  if (total <= shown) return null;
  const first = Number(host.input.offset) || 0;
  const turns = el("nav");
  /** @type {(label: string, offset: number) => HTMLElement} */
  const turn = (label, offset) => {
    const button = el("button", label);
    button.onclick = async () => {
      await callAgain({ offset }, turns);
      /** @type {HTMLElement | null} */ (document.querySelector(".pager button:last-child"))?.focus({ preventScroll: true });
    };
    return button;
  };
  if (first > 0) turns.append(turn("First page", 0));
  if (next_offset) turns.append(turn("Next page", next_offset));
  const range = el("span.muted", shown ? `${first + 1}–${first + shown} of ${total}` : `0 of ${total}`);
  return el(".pager", range, canCallAgain() && turns.hasChildNodes() && set(turns, { "aria-label": "Pages" }));
}

/**
 * Words a page without findings. Only a status of ok is good news.
 * @param {Report} report
 * @param {Note} note
 */
function noFindings({ status, ignored }, { total }) {
  /** @type {(sign: Status, text: string) => HTMLElement} */
  const message = (sign, text) => el(`p.message.verdict.${sign}`, icon(sign), text);
  if (total) return message("info", "This page is past the last finding.");
  if (status === "ok" && !host.input.check) return message("ok", ignored ? "Nothing else needs attention." : "Nothing needs attention.");
  if (status === "unknown") return message("unknown", "No findings in what could be checked.");
  return message("info", status === "ok" ? "No findings of this kind." : "No findings of this kind. The status comes from other kinds.");
}

/**
 * Counts the findings that the server has folded into one.
 * @param {Finding} finding
 */
const standsFor = ({ evidence }) => Number(/^(\d+) more of this kind/.exec(evidence)?.[1] ?? 1);

/**
 * @param {Report} report
 * @param {Note} note
 */
export function findingList(report, note) {
  const { findings = [] } = report;
  if (!findings.length && !note.total) return noFindings(report, note);
  /** @param {Status} wanted */
  const number = (wanted) => sum(findings.filter(({ severity }) => severity === wanted).map(standsFor));
  const tally = dotted([number("critical") && `${number("critical")} critical`, number("warning") && count(number("warning"), "warning"), number("info") && `${number("info")} info`]);
  const list = findings.length ? el("ul.card.findings", findings.map(findingRow)) : noFindings(report, note);
  return section("Findings", pager(findings.length, note) ?? el("span.muted", tally), list);
}

/**
 * Lists what the check did not see. It is null where it saw all.
 * @param {Report} report
 * @param {Note} note
 */
export function uncheckedList(report, note) {
  const lines = [...(report.unchecked ?? []), ...(note.unchecked ?? [])];
  if (!lines.length) return null;
  return section("Not checked", null, el("ul.card.unchecked", lines.map((line) => el("li", icon("unknown"), el("span", withCalls(line))))));
}

/**
 * Ends the page with what was left out of it.
 * @param {Report} report
 * @param {Note} note
 * @param {(string | false | undefined)[]} remarks
 */
export function footnotes({ ignored }, { clipped, hint }, ...remarks) {
  const lines = [
    ignored && `${count(ignored, "finding")} that you have accepted ${ignored === 1 ? "is" : "are"} not shown`,
    ...remarks,
    clipped && `Shortened: ${clipped.join(", ")}`,
    hint,
  ].flatMap((line) => (line ? el("p", withCalls(`${/^[a-z]+_/.test(line) ? line : capitalized(line)}${line.endsWith(".") ? "" : "."}`)) : []));
  return lines.length > 0 && el("footer.muted", lines);
}

/**
 * One figure at the top of a page, for a list of the class tiles.
 * @param {string} title
 * @param {Status | null} status
 * @param {string} headline
 * @param {(string | false | undefined)[]} details
 */
export function tile(title, status, headline, ...details) {
  const card = el("li.card", el("h2", title), el("strong", status && icon(status), headline), details.map((line) => line && el("p.muted", line)));
  return status ? set(card, { "data-status": status, title: statusWord(status) }) : card;
}
