// Draws the result of check_health.
import { start } from "./host.js";
import { bar, icon, levelOf, pill, section, statusWord, tone } from "./marks.js";
import { el, set } from "./page.js";
import { findingList, footnotes, reportHeading, tile, uncheckedList } from "./report.js";
import { clock, count, dateText, day, dotted, lookUp, sizeText, spanText, spelledOut, sum, within } from "./words.js";

/** @import { Note } from "./host.js" */
/** @import { Status } from "./marks.js" */
/** @import { Finding, Report } from "./report.js" */

/**
 * @typedef {object} NodeSummary
 * @property {string} [cluster]
 * @property {string} node
 * @property {string} status
 * @property {Status} [worst_finding]
 * @property {number} [cpu_pct]
 * @property {number} [mem_pct]
 * @property {number} guests
 * @property {Record<string, number[]>} [vmids] Holds the guests by state, unless the cluster is large.
 */

/** @typedef {{cluster?: string, storage: string, used_pct: number, total_gib: number}} StorageSummary */

/**
 * @typedef {object} Figures What is said of a cluster as a whole.
 * @property {string} [cluster]
 * @property {boolean} [quorate]
 * @property {{status: Status, fault_accepted?: boolean, guests?: Record<string, number>}} ha
 * @property {{status: Status, health?: string, osds?: number, osds_up?: number}} ceph
 * @property {{status: Status, fault_accepted?: boolean, guests_covered?: number, guests_uncovered?: number, last_run?: string}} backup_jobs
 * @property {Record<string, number>} guests Counts them by state.
 * @property {Record<number, string>} [guest_names] Holds as many as the answer had room for.
 * @property {number} [more_storages]
 * @property {string} [skipped]
 * @property {string} [file_systems_unseen_without_agent]
 */

/** @typedef {Report & {checked_at: string, nodes: NodeSummary[], storage: StorageSummary[]}} Lists */
/** @typedef {{[Key in keyof Figures]: Record<string, Figures[Key]>}} FiguresByCluster */
/** @typedef {Lists & (Figures | FiguresByCluster)} Health In an answer about all clusters, each row names its own. */
/** @typedef {Figures & {name?: string, nodes: NodeSummary[], storage: StorageSummary[], findings: Finding[]}} Site One cluster's share. */

/**
 * @param {Health} health
 * @returns {Site[]}
 */
function sitesOf(health) {
  const findings = (health.findings ?? []).filter(({ server }) => !server);
  if (!health.nodes[0]?.cluster) return [{ .../** @type {Lists & Figures} */ (health), findings }];
  const all = /** @type {FiguresByCluster} */ (health);
  return Object.keys(all.guests).map((name) => {
    /** @type {<Row extends {cluster?: string}>(rows: Row[]) => Row[]} */
    const own = (rows) => rows.filter(({ cluster }) => cluster === name);
    const figures = Object.entries(all).map(([key, byCluster]) => [key, lookUp(/** @type {Record<string, unknown>} */ (byCluster), name)]);
    return { ...Object.fromEntries(figures), name, nodes: own(health.nodes), storage: own(health.storage), findings: own(findings) };
  });
}

/**
 * A node without figures is one that the token may not look at, so having no finding says nothing of it.
 * @type {(node: NodeSummary) => Status}
 */
const nodeLevel = ({ status, worst_finding, cpu_pct }) =>
  status === "offline" ? "critical" : (worst_finding ?? (status === "online" && cpu_pct !== undefined ? "ok" : "unknown"));

/** @param {Site} site */
function nodesTile({ nodes, quorate }) {
  const online = nodes.filter(({ status }) => status === "online").length;
  const quorumUnseen = quorate === undefined && nodes.length > 1; // A host on its own has none.
  const levels = [...nodes.map(nodeLevel), quorate === false && "critical", quorumUnseen && "unknown"];
  const status = /** @type {const} */ (["critical", "warning", "unknown"]).find((level) => levels.includes(level)) ?? "ok";
  const quorum = quorate ? "Quorate" : quorate === false ? "No quorum" : quorumUnseen && "Quorum not known";
  const presence = `${online} of ${nodes.length} online`;
  const troubled = nodes.filter(({ worst_finding }) => worst_finding === status).length;
  if (online < nodes.length || !troubled) return tile("Nodes", status, presence, quorum);
  return tile("Nodes", status, status === "critical" ? `${troubled} critical` : `${troubled} with warnings`, presence, quorum);
}

/** @type {Record<Status, string>} */
const partWords = { ok: "Working", info: "Working", warning: "Warning", critical: "Critical", unknown: "Not known", unused: "Not used" };

/** @param {Status} status */
const partWord = (status) => partWords[tone(status)];

/** @param {Site} site */
function haTile({ ha: { status, fault_accepted, guests = {} } }) {
  const states = Object.entries(guests).map(([state, number]) => `${count(number, "guest")} ${state === "error" ? "in error" : state.replaceAll("_", " ")}`);
  const accepted = status === "ok" && fault_accepted;
  return tile("High availability", accepted ? "info" : status, accepted ? "Fault accepted" : partWord(status), states.join(", "));
}

/** @param {Site} site */
function cephTile({ ceph: { status, health, osds, osds_up } }) {
  const healthy = health === "HEALTH_OK";
  // A fault that the owner has accepted leaves the status ok, and Ceph no healthier.
  const accepted = status === "ok" && !healthy;
  const headline = accepted ? "Fault accepted" : healthy ? "Healthy" : partWord(status);
  return tile("Ceph", accepted ? "info" : status, headline, !healthy && health, osds !== undefined && osds_up !== undefined && `${osds_up} of ${osds} OSDs up`);
}

/**
 * @param {Site} site
 * @param {Date} now
 */
function backupTile({ backup_jobs: { status, fault_accepted, guests_covered, guests_uncovered = 0, last_run }, findings }, now) {
  /** @param {string} wanted */
  const has = (wanted) => findings.some(({ check }) => check === wanted);
  const fault = has("backup_failed") ? "Some failed" : has("backup_overdue") ? "Overdue" : has("no_backup_job") && "Guests left out";
  const cover = guests_covered !== undefined && `${count(guests_covered, "guest")} covered${guests_uncovered ? `, ${guests_uncovered} not` : ""}`;
  const accepted = status === "ok" && fault_accepted;
  const ran = last_run && `Ran ${spanText((now.getTime() - Date.parse(last_run)) / 3.6e6)} ago`;
  return tile("Backup jobs", accepted ? "info" : status, accepted ? "Fault accepted" : fault || partWord(status), cover, ran);
}

/** @type {(label: string, percent: number, level: Status, detail?: string) => HTMLElement} */
const meter = (label, percent, level, detail = "") =>
  el(`.meter.${level}`, el(".row", el("span", label), el("span.muted", `${percent}%${detail}`)), bar(percent, level, label));

/** @param {string} state */
const stateClass = (state) => (["running", "stopped", "template"].includes(state) ? state : "other");

/**
 * Finds the worst finding that names a guest. A subject reads "102 db-1", or lists several.
 * @param {number} id
 * @param {Finding[]} findings Are ordered worst first.
 */
const findingOn = (id, findings) =>
  findings.find(({ severity, subject }) => severity !== "info" && subject.split(", ").some((label) => `${label} `.startsWith(`${id} `)));

/**
 * @param {{id: number, state: string}} guest
 * @param {Site} site
 */
function guestRow({ id, state }, { guest_names = {}, findings }) {
  const name = guest_names[id];
  const found = findingOn(id, findings);
  return el(
    `li.guest.${stateClass(state)}`,
    el("span.name", name ?? id),
    found && set(el("span.flag", icon(found.severity)), { role: "img", "aria-label": statusWord(found.severity) }),
    el("span.muted", dotted([state !== "running" && state, name && id])),
  );
}

/**
 * @param {NodeSummary} summary
 * @param {Site} site
 */
function nodeCard(summary, site) {
  const { node, status, worst_finding, cpu_pct, mem_pct, guests, vmids = {} } = summary;
  const rows = Object.entries(vmids)
    .flatMap(([state, ids]) => ids.map((id) => ({ state, id })))
    .sort((a, b) => a.id - b.id)
    .map((guest) => guestRow(guest, site));
  const level = nodeLevel(summary);
  // The figure counts ZFS's cache, so only a finding says that it is too high.
  const shortOfMemory = site.findings.find(({ check, subject }) => check === "node_memory" && subject === node);
  const measured = cpu_pct !== undefined && mem_pct !== undefined;
  return el(
    `li.card.node.${tone(level)}`,
    el(".row", el("h3", node), pill(level, status === "online" && worst_finding ? statusWord(level) : spelledOut(status))),
    measured ? el(".load", meter("CPU", cpu_pct, "info"), meter("Memory", mem_pct, shortOfMemory?.severity ?? "info")) : el("p.muted", "No figures"),
    rows.length ? el("ul.guests", rows) : el("p.muted", count(guests, "guest")),
  );
}

/** @param {Site} site */
function nodeList(site) {
  const states = Object.entries(site.guests).map(([state, number]) => (state === "template" ? count(number, state) : `${number} ${state}`));
  return section(within(site.name, "Nodes and guests"), el("span.muted", dotted(states)), el("ul.nodes", site.nodes.map((node) => nodeCard(node, site))));
}

/** @param {Site} site */
function storageList({ name, storage, more_storages }) {
  const meters = storage.map(({ storage: label, used_pct, total_gib }) => meter(label, used_pct, levelOf(used_pct), ` of ${sizeText(total_gib)}`));
  const rest = more_storages !== undefined && el("span.muted", `The fullest ${storage.length} of ${storage.length + more_storages}`);
  return storage.length > 0 && section(within(name, "Storage"), rest, el(".card.storage", meters));
}

/** @param {Site} site */
function remarksOn({ name, nodes, guest_names = {}, skipped, file_systems_unseen_without_agent: unseen }) {
  const nameless = nodes.flatMap(({ vmids = {} }) => Object.values(vmids).flat()).filter((id) => !guest_names[id]);
  return [
    skipped && `${skipped} was left out, as asked`,
    unseen && `Without a guest agent, the file systems of ${unseen} were not seen`,
    nameless.length > 0 && `The answer has no name for ${count(nameless.length, "guest")}; find_guests lists all`,
  ].map((remark) => remark && (name ? `Cluster ${name}: ${remark}` : remark));
}

/**
 * @param {Health} health
 * @param {Note} note
 */
function drawHealth(health, note) {
  const sites = sitesOf(health);
  const [{ name, cluster, nodes }] = sites;
  const title = name ? "All clusters" : cluster ? `Cluster ${cluster}` : nodes.length === 1 ? nodes[0].node : "Proxmox VE";
  const now = new Date(health.checked_at);
  const guests = count(sum(sites.flatMap((site) => Object.values(site.guests))), "guest");
  const checked = `Checked ${dateText(now, { ...day, year: "numeric", ...clock, timeZoneName: "short" })}`;
  return [
    reportHeading(title, dotted([checked, guests]), health.status),
    sites.map((site) => {
      const tiles = el("ul.tiles", nodesTile(site), haTile(site), cephTile(site), backupTile(site, now));
      return site.name ? section(site.name, null, tiles) : tiles;
    }),
    findingList(health, note),
    uncheckedList(health, note),
    sites.map((site) => [nodeList(site), storageList(site)]),
    footnotes(health, note, ...sites.flatMap(remarksOn)),
  ];
}

start("health", drawHealth);
