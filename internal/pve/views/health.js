// Draws the result of check_health.

const statuses = ["ok", "info", "warning", "critical", "online", "offline", "running", "paused", "template"];

/** Returns the class that colours a status. Others stay grey. */
const tone = (status) => (statuses.includes(status) ? `.${status}` : "");
const pill = (status) => el(`span.pill${tone(status)}`, status);
const within = (owner, name) => (owner ? `${owner}: ${name}` : name);
const section = (title, aside, ...content) => el("section", el(".row", el("h2", title), aside), ...content);

/** The colours change where a storage becomes a finding. */
function meter(label, percent, detail = "") {
  const level = percent >= 95 ? "critical" : percent >= 85 ? "warning" : "info";
  const bar = set(el(".bar", set(el(""), { style: `width: ${Number(percent)}%` })), { role: "meter", "aria-label": label, "aria-valuenow": percent });
  return el(`.${level}`, el(".row", el("span", label), el("span.muted", `${percent}%${detail}`)), bar);
}

function heading({ status, title, cluster, quorate, nodes, guests }) {
  const online = nodes.filter((node) => node.status === "online").length;
  const facts = [`${online} of ${count(nodes.length, "node")} online`, count(Object.values(guests).reduce((sum, n) => sum + n, 0), "guest")];
  if (quorate !== undefined) facts.unshift(quorate ? "Quorate" : "No quorum");
  const name = title ?? (cluster ? `Cluster ${cluster}` : nodes.length === 1 ? nodes[0].node : "Proxmox VE");
  return el("header", el("", el("h1", name), el("p.muted", facts.join(" · "))), pill(status));
}

function findingList({ status, findings }, { total }) {
  if (!findings.length && !total) {
    return el(`p.message${tone(status)}`, status === "ok" ? "Nothing needs attention." : "No findings in what could be checked.");
  }
  const items = findings.map(({ severity, server, subject, evidence, next }) =>
    el(`li.card${tone(severity)}`, pill(severity), el("", el("p", el("strong", within(server, subject)), " — ", evidence), el("p.muted", next))),
  );
  const shown = total > findings.length ? `${findings.length} of ${total} shown` : String(findings.length);
  return section("Findings", el("span.muted", shown), el("ul.findings", items));
}

const guestChip = (status, text) => set(el(`span.guest${tone(status)}`, text), { title: status });

function nodeCard({ node, status, cpu_pct, mem_pct, guests, vmids = {} }) {
  const chips = Object.entries(vmids)
    .flatMap(([state, ids]) => ids.map((id) => ({ state, id })))
    .sort((a, b) => a.id - b.id)
    .map(({ state, id }) => guestChip(state, id));
  return el(
    "li.card",
    el(".row", el("h3", node), pill(status)),
    cpu_pct === undefined ? el("p.muted", "No figures") : [meter("CPU", cpu_pct), meter("Memory", mem_pct)],
    chips.length ? el(".guests", chips) : el("p.muted", count(guests, "guest")),
  );
}

function storageList({ storage, more_storages }) {
  const size = (gib) => (gib >= 1024 ? `${Number((gib / 1024).toFixed(1))} TiB` : `${gib} GiB`);
  const meters = storage.map(({ storage, used_pct, total_gib }) => meter(storage, used_pct, ` of ${size(total_gib)}`));
  return section("Storage", more_storages && el("span.muted", `The fullest; ${more_storages} more`), el(".card.storage", meters));
}

/**
 * Turns an answer about all clusters, in which each row names its own, into the form of one cluster's.
 * @param {object} report
 */
function joined(report) {
  if (!report.nodes[0]?.cluster) return report;
  const named = (rows, key) => rows.map((row) => ({ ...row, [key]: within(row.cluster, row[key]) }));
  const sum = (numbers) => numbers.reduce((total, n) => total + (n ?? 0), 0);
  const counts = Object.values(report.guests);
  return {
    ...report,
    title: "All clusters",
    quorate: undefined,
    findings: named(report.findings, "subject"),
    nodes: named(report.nodes, "node"),
    storage: named(report.storage, "storage"),
    guests: Object.fromEntries(counts.flatMap(Object.keys).map((status) => [status, sum(counts.map((own) => own[status]))])),
    more_storages: sum(Object.values(report.more_storages ?? {})) || undefined,
  };
}

start("health", (answer, note) => {
  const report = joined(answer);
  const unchecked = [...(report.unchecked ?? []), ...(note.unchecked ?? [])];
  const guestCounts = Object.entries(report.guests).map(([status, number]) => guestChip(status, `${number} ${status}`));
  return [
    heading(report),
    findingList(report, note),
    report.ignored > 0 && el("p.muted", `${count(report.ignored, "accepted finding")} not shown.`),
    unchecked.length > 0 && section("Not checked", null, el("ul.card.unchecked", unchecked.map((line) => el("li", line)))),
    section("Nodes and guests", el(".guests", guestCounts), el("ul.nodes", report.nodes.map(nodeCard))),
    report.storage.length > 0 && storageList(report),
    note.hint && el("p.muted", note.hint),
  ];
});
