// Draws the figures that stand beside a check's findings. A key's ending gives its unit.
import { kindOf } from "./kinds.js";
import { bar, levelOf, pill } from "./marks.js";
import { el, set } from "./page.js";
import { lookUp, sizeText, spanText, spelledOut, withLocalTimes } from "./words.js";

/** @import { Status } from "./marks.js" */
/** @import { Child } from "./page.js" */

/** @typedef {string | number | boolean | null} Cell It is null where the value is not known, or does not exist. */
/** @typedef {{columns: string[], rows: Cell[][]}} Table */
/** @typedef {Record<string, Cell>} Row */

/**
 * The keys that would read badly if only spelled out.
 * @type {Record<string, string>}
 */
const labels = {
  age_hours: "Newest backup",
  barred_by_ha_rules: "Barred by HA rules",
  basis: "Based on",
  by_check: "By kind",
  by_hand: "Restart by hand",
  check: "Kind",
  copy: "Second copy",
  cpu_pct: "CPU, %",
  cpu_wait_pct: "Waiting for CPU, %",
  cpus: "CPUs",
  cpus_mean: "CPUs, mean",
  cpus_then: "CPUs, at the worst",
  disk_mib_s: "Disk, MiB/s",
  disk_mib_s_mean: "Disk MiB/s, mean",
  disk_mib_s_then: "Disk MiB/s, at the worst",
  failover: "If a node is lost",
  free_gib: "Free",
  gib: "Size",
  gib_per_day: "Growth a day",
  io_wait_pct: "Waiting for disks, %",
  last_gc: "Garbage collected",
  mem_allocated_pct: "Allocated",
  mem_free_gib: "Free",
  mem_gib: "Memory",
  mem_used_pct: "Used",
  memory_pct: "Memory, %",
  memory_wait_pct: "Waiting for memory, %",
  more_storages: "Storages not shown",
  net_mib_s: "Network, MiB/s",
  of: "Backup of",
  only_pve8to9: "Left to pve8to9",
  p95: "95th percentile",
  pending_core: "Main packages",
  restart_by_itself: "Restart by HA",
  restarts_by_itself: "Restart by HA",
  sample: "Each sample spans",
  snapshot: "On the backup server",
  swap_gib: "Swap, GiB",
  too_many_vcpus: "Too many vCPUs",
  used_pct: "Used",
  used_percent: "Used",
  vcpus_per_cpu: "vCPUs per CPU",
};

/** @param {string} key */
export const labelOf = (key) => lookUp(labels, key) ?? spelledOut(key);

/**
 * The values that are a judgement, by their key.
 * @type {Record<string, Record<string, Status>>}
 */
const judgements = {
  last_result: { failed: "warning" },
  reboot_due: { true: "warning" },
  second_factor: { none: "warning" },
  survives: { yes: "ok", by_hand: "info", partly: "info", no: "warning", unknown: "unknown" },
  verdict: { none: "critical", corrupt: "critical", failed: "warning", stale: "warning", doubtful: "warning", no_job: "warning", unknown: "unknown", template: "unused", ok: "ok" },
  verified: { failed: "critical" },
};

/** @type {(key: string, value: string) => Status | undefined} */
export const judgementOf = (key, value) => lookUp(lookUp(judgements, key) ?? {}, value);

/** @type {(key: string, value: string) => string} */
export const judgementText = (key, value) => (value === "ok" ? "OK" : key === "verdict" && value === "none" ? "No backup" : spelledOut(value));

/** @type {(key: string, value: number) => Child} */
function numberCell(key, value) {
  if (key === "used_pct" || key === "used_percent") return el(".share", bar(value, levelOf(value), "Used"), el("span", `${value}%`));
  if (key === "age_hours") return `${spanText(value)} ago`;
  if (key === "deduplication") return `${value}×`;
  if (key === "corrupt" && value > 0) return pill("critical", String(value));
  if (key.endsWith("_pct")) return `${value}%`;
  return key.split("_").includes("gib") ? sizeText(value) : value;
}

/** @type {(key: string, value: Cell) => Child} */
export function cellOf(key, value) {
  if (value === null) return set(el("span.blank", "–"), { title: "Not known, or none" });
  if (typeof value === "number") return numberCell(key, value);
  const text = typeof value === "boolean" ? (value ? "Yes" : "No") : value;
  const judgement = judgementOf(key, String(value));
  if (judgement) return pill(judgement, judgementText(key, text));
  if (lookUp(judgements, key) && ["ok", "at_source", "never"].includes(text)) return judgementText(key, text);
  if (key === "list_refreshed") return set(el("span", text.replace(/^\S+Z, /, "")), { title: withLocalTimes(text) });
  if (key === "check") return kindOf(text);
  if (key === "figure") return labelOf(text);
  return withLocalTimes(text) || "none";
}

/** @type {(table: Table) => Row[]} */
export const rowsOf = ({ columns, rows }) => rows.map((cells) => Object.fromEntries(columns.map((key, at) => [key, cells[at]])));

/** These say whose a row is, and stand in its first cell. */
const owners = ["cluster", "server"];
/** These are empty for many rows, and get a line below those that have them. */
const asides = ["snapshot", "verified", "copy"];

/**
 * Draws a table of rows that have the same keys. On a narrow page a wide one becomes a list, in which each cell shows its own label.
 * A task's id is left out.
 * @param {Row[]} rows
 */
export function drawTable(rows) {
  const keys = [...new Set(rows.flatMap(Object.keys))];
  const [lead, ...rest] = keys.filter((key) => ![...owners, ...asides, "vmid", "upid"].includes(key));
  /** @param {string} key */
  const classOf = (key) => (key !== "age_hours" && rows.some((row) => typeof row[key] === "number") ? ".number" : "");
  const head = [lead, ...rest].map((key) => set(el(`th${classOf(key)}`, labelOf(key)), { scope: "col" }));

  /** @param {Row} row */
  function drawRow(row) {
    /** @type {(tag: string, key: string) => HTMLElement} */
    const labelled = (tag, key) => set(el(tag, cellOf(key, row[key] ?? null)), { "data-label": labelOf(key) });
    const name = el("th", owners.map((key) => key in row && [el("span.owner", String(row[key])), " "]), el("span", cellOf(lead, row[lead] ?? null)));
    if ("vmid" in row) name.append(" ", el("span.muted", String(row.vmid)));
    const cells = rest.map((key) => labelled(`td${classOf(key)}${String(row[key]).length >= 20 ? ".long" : ""}`, key));
    const more = asides.filter((key) => (row[key] ?? null) !== null).map((key) => labelled("span", key));
    return el("tbody", el("tr", set(name, { scope: "row" }), cells), more.length > 0 && el("tr.aside", set(el("td", more), { colspan: head.length })));
  }
  return set(el(head.length > 3 ? ".card.table.wide" : ".card.table", el("table", el("thead", el("tr", head)), rows.map(drawRow))), { tabindex: 0 });
}
