// Draws the result of every check but check_health: its findings, and the figures that it gives beside them.
import { host, start } from "./host.js";
import { kindOf } from "./kinds.js";
import { section } from "./marks.js";
import { el } from "./page.js";
import { findingList, footnotes, pager, reportHeading, tile, uncheckedList, withCalls } from "./report.js";
import { cellOf, drawTable, judgementOf, judgementText, labelOf, rowsOf } from "./table.js";
import { capitalized, count, dotted, lookUp, sizeText, sum, withLocalTimes, within } from "./words.js";

/** @import { Note } from "./host.js" */
/** @import { Child } from "./page.js" */
/** @import { Report } from "./report.js" */
/** @import { Cell, Row, Table } from "./table.js" */

/** @typedef {Cell | Table | string[] | Row[] | {[key: string]: Detail}} Detail A member that is drawn by its shape. */

/**
 * @typedef {object} Headline The members that have a place of their own.
 * @property {string[]} [columns] Belongs, with rows and counts, to check_backups, which has a verdict for each guest and no findings.
 * @property {Cell[][]} [rows]
 * @property {Record<string, number> | Record<string, Record<string, number>>} [counts] Is by verdict, or by cluster and verdict.
 * @property {number} [total_gib] Belongs to find_waste.
 * @property {string} [guest] Belongs, with state, to explain_guest.
 * @property {string} [state]
 */

/** @type {Record<string, string>} */
const titles = {
  check_backup_server: "Backup server",
  check_backups: "Backups",
  check_capacity: "Capacity",
  check_security: "Security",
  check_settings: "Settings",
  check_updates: "Updates",
  find_waste: "What could be deleted",
};

const forAllClusters = () => host.input.cluster === "*";

/** Says what the call was narrowed to, so that its answer is not taken for one about everything. */
function scope() {
  const { cluster, node, vmid, tag, store, ns, check, max_age_hours } = host.input;
  const checks = check && String(check).split(/[\s,;]+/).map(kindOf).join(", ");
  const parts = { Node: node, Guest: vmid, Tag: tag, Datastore: store, Namespace: ns, "Only:": checks, "Stale after": max_age_hours && count(Number(max_age_hours), "hour") };
  return dotted([forAllClusters() ? "All clusters" : cluster && `Cluster ${cluster}`, ...Object.entries(parts).map(([label, value]) => value && `${label} ${value}`)]);
}

/** @param {NonNullable<Headline["counts"]>} counts */
function verdictTiles(counts) {
  /** @type {[string, number][]} */
  const all = Object.entries(counts).flatMap(([key, value]) => (typeof value === "number" ? [[key, value]] : Object.entries(value)));
  const order = ["critical", "warning", "unknown", "unused", "ok"];
  const verdicts = [...new Set(all.map(([verdict]) => verdict))].map((verdict) => ({ verdict, status: judgementOf("verdict", verdict) ?? "unknown" }));
  return verdicts
    .sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status))
    .map(({ verdict, status }) => tile(judgementText("verdict", verdict), status, count(sum(all.map(([key, number]) => (key === verdict ? number : 0))), "guest")));
}

/** @type {(detail: Detail) => detail is Cell} */
const isCell = (detail) => detail === null || typeof detail !== "object";

/**
 * @param {Detail} detail
 * @returns {detail is Table}
 */
const isTable = (detail) => !isCell(detail) && "columns" in detail && Array.isArray(detail.columns);

/** @type {(list: string[] | Row[]) => list is string[]} */
const isLines = (list) => list.every((item) => typeof item === "string");

/** @typedef {{key: string, label: string, detail: Detail}} Member */

/**
 * Lists an object's members. In an answer about all clusters, an object at the top has one for each cluster.
 * @param {Record<string, Detail>} details
 * @param {boolean} byCluster
 * @returns {Member[]}
 */
function membersOf(details, byCluster) {
  return Object.entries(details).flatMap(([key, detail]) => {
    if (!byCluster || isCell(detail) || isTable(detail) || Array.isArray(detail)) return [{ key, label: labelOf(key), detail }];
    return Object.entries(detail).map(([cluster, own]) => ({ key, label: within(cluster, labelOf(key)), detail: own }));
  });
}

/** @param {Member[]} members Those that are no single value are left out. */
function factList(members) {
  /** @type {(key: string, value: Cell) => Child} */
  const text = (key, value) => (typeof value === "string" && value.includes(" ") ? withCalls(withLocalTimes(value)) : cellOf(key, value));
  const pairs = members.flatMap(({ key, label, detail }) => (isCell(detail) ? [el("dt", key === "loss_of" ? "Worst to lose" : label), el("dd", text(key, detail))] : []));
  return pairs.length > 0 && el("dl.facts", pairs);
}

/**
 * @param {Detail} detail
 * @returns {Child} Is nothing for a single value, and for an empty list.
 */
function drawDetail(detail) {
  if (isCell(detail)) return null;
  if (isTable(detail)) return detail.rows.length > 0 && drawTable(rowsOf(detail));
  if (Array.isArray(detail)) {
    return detail.length > 0 && (isLines(detail) ? el("ul.card.lines", detail.map((line) => el("li", withLocalTimes(line)))) : drawTable(detail));
  }
  const members = membersOf(detail, false);
  return [members.map((member) => drawDetail(member.detail)), factList(members)];
}

/**
 * @param {Report & Headline} result
 * @param {Note} note
 */
function drawFindings(result, note) {
  const { status, findings, ignored, unchecked, columns, rows = [], counts, total_gib, guest, state, ...details } = result;
  const report = { status, findings, ignored, unchecked };
  if (!status) throw new Error("The result is not that of a check.");
  const members = membersOf(details, forAllClusters());
  const [who, where] = guest?.split(/ (?=on \S+$)/) ?? [];
  const title = who ?? lookUp(titles, host.context.toolInfo?.tool.name ?? "") ?? (columns ? "Backups" : "Check");
  const subtitle = guest ? dotted([capitalized(`${state} ${where ?? ""}`), host.input.cluster && `Cluster ${host.input.cluster}`]) : dotted([total_gib && `${sizeText(total_gib)} in all`, scope()]);
  const tiles = counts ? verdictTiles(counts) : [];
  const guests = rows.length ? drawTable(rowsOf({ columns: columns ?? [], rows })) : el("p.message", "There is no guest to show.");
  return [
    reportHeading(title, subtitle, status),
    tiles.length > 0 && el("ul.tiles", tiles),
    columns ? section("Guests", pager(rows.length, note), guests) : findingList(report, note),
    uncheckedList(report, note),
    members.map(({ label, detail }) => {
      const content = drawDetail(detail);
      return content && section(label, null, content);
    }),
    factList(members),
    footnotes(report, note),
  ];
}

start("findings", drawFindings);
