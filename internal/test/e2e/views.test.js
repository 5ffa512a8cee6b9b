// The MCP Apps views in Chromium, hosted by the official bridge and fed by the built binary.
import assert from "node:assert/strict";
import { test } from "node:test";
import { changed, connect, openHost } from "./lib/views.js";

const markup = `<img src="x" onerror="document.body.remove()"><b>bold</b>`;
const failed = (text) => () => ({ isError: true, content: [{ type: "text", text }] });

/** Replaces every string of a result but its times and columns with a text, and also some states that are keys. */
function everyString(value, text, key) {
  if (["checked_at", "last_run", "columns"].includes(key)) return value;
  if (typeof value === "string") return text;
  if (Array.isArray(value)) return value.map((item) => everyString(item, text));
  if (value === null || typeof value !== "object") return value;
  const renamed = (name) => (["stopped", "started", "failed"].includes(name) ? text : name);
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [renamed(name), everyString(member, text, name)]));
}

/** What the demo cluster makes each tool of the findings view show: its heading, a finding, its sections, and a row of its first table. */
const checks = {
  check_backup_server: { heading: ["Backup server", "Critical"], finding: "Sync job failed pbs copy-main on spare", sections: ["Findings", "Datastores"], row: /^pbs main\|81%\|570 GiB\|2\d\|11\.6×/ },
  check_backups: { heading: ["Backups", "Critical"], sections: ["Guests", "Failures"], row: /^db-1 102\|Failed\|2 days ago\|backups/ },
  check_capacity: { heading: ["Capacity", "Critical"], finding: "Short of CPU 103 ci-runner", sections: ["Findings", "Nodes", "If a node is lost", "Storage"], row: /^pve2\|32\|0\.3\|128 GiB\|28%/ },
  check_security: { heading: ["Security", "Warning"], finding: "No second factor root@pam", sections: ["Findings", "Administrators"], row: /^root@pam\|built in\|None/ },
  check_settings: { heading: ["Settings", "Warning"], finding: "MAC address used twice 200 dns and 201 proxy", sections: ["Findings"] },
  check_updates: { heading: ["Updates", "Warning"], finding: "Reboot due pve1", sections: ["Findings", "Not checked", "Nodes"], row: /^pve3\|[^|]+\|[^|]+\|No\|2\|1\|–\|/ },
  explain_guest: { input: { vmid: "ci-runner" }, heading: ["VM 103 (ci-runner)", "Warning"], finding: "CPU is busy 103 ci-runner", sections: ["Findings", "Usage", "Node"], row: /^CPU, %\|100\|/ },
  find_waste: { heading: ["What could be deleted", "Warning"], finding: "Orphaned disk vm-150-disk-0 on shared", sections: ["Findings", "By kind"], row: /^Orphaned disk\|2\|152 GiB$/ },
};

test("views", async (t) => {
  const { tools, view, mishaps, show, restyle, inEveryLook, scrolls, texts, parts } = await openHost(t);
  const tileStatuses = () => view.locator(".tiles li").evaluateAll((all) => all.map((tile) => tile.dataset.status));

  await t.test("health says what kind each finding is, and names nodes and guests", async () => {
    await show("check_health");
    assert.deepEqual(await texts("h1, header .pill"), ["Cluster demo", "Critical"]);
    assert.deepEqual((await texts(".findings h3")).slice(0, 4), ["Storage nearly full backups", "Disk failing pve3 /dev/sda", "Backup corrupt pbs main/demo ct/200", "Backup failed 102 db-1"]);
    assert.deepEqual(await parts(".node > .row"), [["pve1", "Online"], ["pve2", "Warning"], ["pve3", "Critical"]]);
    assert.deepEqual(await texts(".node.critical h3"), ["pve3"]);
    assert.deepEqual(await parts(".node.critical .guest"), [["ci-runner", "103"], ["sandbox", "stopped · 202"]]);
    assert.deepEqual(await texts(".guest:has(.flag) .name"), ["db-1", "sandbox"]);
    assert.deepEqual(await texts(".storage .meter.critical"), ["backups96% of 12 TiB"]);
    assert.deepEqual(await parts(".tiles li"), [
      ["Nodes", "1 critical", "3 of 3 online", "Quorate"],
      ["High availability", "Working", "1 guest started"],
      ["Ceph", "Healthy", "9 of 9 OSDs up"],
      ["Backup jobs", "Some failed", "7 guests covered, 1 not", "Ran 5 hours ago"],
    ]);
    assert.deepEqual(await tileStatuses(), ["critical", "ok", "ok", "warning"]);
    await inEveryLook("health");
    await restyle({ styles: { variables: { "--color-background-primary": "rgb(1, 2, 3)" } } }, "rgb(1, 2, 3)");
  });

  await t.test("health gives its time in the host's zone", async () => {
    await show("check_health", {}, { alter: changed((report) => ({ ...report, checked_at: "2026-03-01T23:30:00Z" })), context: { timeZone: "Asia/Tokyo" } });
    assert.match((await texts("header p"))[0], /^Checked 2 Mar 2026, 08:30 GMT\+9 · 9 guests$/);
  });

  await t.test("health of all clusters keeps each cluster's own apart", async () => {
    const withOffice = (report) => ({
      ...report,
      nodes: [...report.nodes, { cluster: "office", node: "pve1", status: "online", cpu_pct: 3, mem_pct: 93, worst_finding: "warning", guests: 1, vmids: { running: [102] } }],
      ...Object.fromEntries(
        Object.entries({ guests: { running: 1 }, guest_names: { 102: "mail" }, ha: { status: "unused" }, ceph: { status: "unused" }, backup_jobs: { status: "unknown" } }).map(
          ([key, office]) => [key, { ...report[key], office }],
        ),
      ),
    });
    await show("check_health", { cluster: "*" }, { alter: changed(withOffice) });
    assert.deepEqual(await texts("h1, section > .row h2"), ["All clusters", "demo", "office", "Findings", "demo: Nodes and guests", "demo: Storage", "office: Nodes and guests"]);
    assert.deepEqual(await tileStatuses(), ["critical", "ok", "ok", "warning", "warning", "unused", "unused", "unknown"]);
    assert.deepEqual((await texts(".findings .owner")).slice(0, 3), ["demo", "demo", "pbs"]);
    assert.deepEqual([(await texts(".guest .name")).at(-1), await texts(".guest:has(.flag) .name")], ["mail", ["db-1", "sandbox"]]);
    await inEveryLook("health-all");
  });

  await t.test("health of a sound cluster with fifty guests", async () => {
    const ids = Array.from({ length: 50 }, (_, i) => 100 + i);
    const sound = (report) => ({
      ...report,
      status: "ok",
      findings: [],
      backup_jobs: { ...report.backup_jobs, status: "ok", guests_covered: 50, guests_uncovered: 0 },
      nodes: report.nodes.map((node, at) => ({ ...node, worst_finding: undefined, mem_pct: 98, vmids: { running: ids.filter((id) => id % 3 === at) } })),
      guests: { running: 50 },
      guest_names: Object.fromEntries(ids.map((id) => [id, `app-${id}.lab.example`])),
      storage: report.storage.slice(2),
    });
    await show("check_health", {}, { alter: changed(sound) });
    assert.deepEqual([await texts(".message.ok"), await tileStatuses()], [["Nothing needs attention."], ["ok", "ok", "ok", "ok"]]);
    assert.deepEqual([await view.locator(".guest").count(), await view.locator(".warning, .critical, footer").count()], [50, 0]);
    await inEveryLook("health-sound");
  });

  await t.test("health does not call fine what was not checked", async () => {
    const unknown = { status: "unknown" };
    const unseen = { findings: [], unchecked: ["guests and usage of pve1: the node sends no statistics"], ha: unknown, ceph: unknown, backup_jobs: unknown, skipped: "SMART" };
    const nodes = [{ node: "pve1", status: "unknown", guests: 120 }, { node: "pve2", status: "online", guests: 1, vmids: { paused: [300] } }];
    await show("check_health", {}, { alter: changed((report) => ({ ...report, ...unknown, ...unseen, quorate: undefined, nodes, storage: [] })) });
    assert.deepEqual(await texts("header .pill, .message, .unchecked li, .node:first-child p"), ["Incomplete", "No findings in what could be checked.", ...unseen.unchecked, "No figures", "120 guests"]);
    assert.deepEqual(await tileStatuses(), ["unknown", "unknown", "unknown", "unknown"]);
    assert.deepEqual(await parts(".guest"), [["300", "paused"]]);
    assert.deepEqual(await texts("footer p"), ["SMART was left out, as asked.", "The answer has no name for 1 guest; find_guests lists all."]);
    await inEveryLook("health-unknown");
  });

  await t.test("health shows a lost node and quorum, and does not call an accepted fault of Ceph healthy", async () => {
    const broken = (report) => ({
      ...report,
      quorate: false,
      nodes: [report.nodes[0], { node: "pve2", status: "offline", worst_finding: "critical", guests: 2, vmids: { unknown: [101, 102] } }],
      ha: { status: "critical", guests: { started: 2, error: 1 } },
      ceph: { status: "ok", health: "HEALTH_WARN", osds: 9, osds_up: 6 },
    });
    await show("check_health", {}, { alter: changed(broken) });
    assert.deepEqual((await parts(".tiles li")).slice(0, 3), [
      ["Nodes", "1 of 2 online", "No quorum"],
      ["High availability", "Critical", "2 guests started, 1 guest in error"],
      ["Ceph", "Fault accepted", "HEALTH_WARN", "6 of 9 OSDs up"],
    ]);
    assert.deepEqual(await parts(".node.critical > .row"), [["pve2", "Offline"]]);
    await inEveryLook("health-broken");
  });

  await t.test("health calls neither an accepted fault nor a node without figures good", async () => {
    const doubtful = (report) => ({
      ...report,
      findings: [],
      nodes: [{ node: "pve1", status: "online", guests: 0 }],
      ha: { status: "ok", fault_accepted: true },
      backup_jobs: { status: "ok", fault_accepted: true },
    });
    await show("check_health", {}, { alter: changed(doubtful) });
    const tiles = await parts(".tiles li");
    assert.deepEqual([tiles[1][1], tiles[3][1]], ["Fault accepted", "Fault accepted"]);
    assert.deepEqual(await parts(".node.unknown > .row"), [["pve1", "Online"]]);
  });

  await t.test("the findings view is tried with every tool that names it", () => {
    const named = tools.filter((tool) => tool._meta?.ui.resourceUri.endsWith("/findings")).map(({ name }) => name);
    assert.deepEqual(named.sort(), Object.keys(checks));
  });

  for (const [name, { input, heading, finding, sections, row }] of Object.entries(checks)) {
    await t.test(`${name} shows its findings and figures`, async () => {
      await show(name, input);
      assert.deepEqual(await texts("h1, header .pill"), heading);
      assert.deepEqual(await texts("section > .row h2"), sections);
      if (finding) assert.ok((await texts(".findings h3")).includes(finding), finding);
      if (row) assert.match((await parts("tbody tr")).map((cells) => cells.join("|")).find((line) => row.test(line)) ?? "", row);
      assert.doesNotMatch((await texts("main"))[0], /undefined|NaN|\[object|\bnull\b/);
      await inEveryLook(name);
      assert.equal(await scrolls(), false);
      if (["check_backup_server", "explain_guest"].includes(name)) return;

      await show(name, { cluster: "*" });
      assert.match((await texts("header p"))[0], /All clusters$/);
      assert.ok((await texts(".owner")).includes("demo"));
      assert.doesNotMatch((await texts("main"))[0], /undefined|NaN|\[object|\bnull\b/);
      await inEveryLook(`${name}-all`);
    });
  }

  await t.test("waste has its sizes and calls, and backups their counts", async () => {
    await show("find_waste");
    assert.deepEqual(await texts("header p, .findings li:first-child :is(.size, code)"), ["272 GiB in all", "120 GiB", "delete_volume volid=shared:vm-150-disk-0"]);
    await show("check_backups");
    assert.match((await parts("tbody:has(th:has-text('web-1')) .aside td"))[0].join("|"), /\d\d:\d\d\|OK\|2 days behind/);
    await show("check_backups", { cluster: "*" }, { alter: changed((report) => ({ ...report, counts: { ...report.counts, office: { ok: 2, stale: 1 } } })) });
    assert.deepEqual(await parts(".tiles li"), [["No backup", "1 guest"], ["Failed", "1 guest"], ["Stale", "1 guest"], ["OK", "9 guests"]]);
  });

  await t.test("a guest that would not start, and the notes on an upgrade", async () => {
    await show("explain_guest", { vmid: "sandbox" });
    assert.deepEqual(await texts("header p, .kind, dt"), ["Stopped on pve3", "Guest locked", "Looked at"]);
    await inEveryLook("explain_guest-stopped");
    await show("check_updates", { upgrade: true });
    assert.deepEqual(await texts("dt"), ["Security updates", "Upgrade", "Left to pve8to9"]);
  });

  await t.test("only a check that saw all and found nothing is good news", async () => {
    const verdict = async (input, data) => {
      await show("check_settings", input, { alter: changed((report) => ({ ...report, findings: [], ...data })) });
      return texts("header .pill, .message, .message.ok, .unchecked li");
    };
    assert.deepEqual(await verdict({}, { status: "ok" }), ["OK", "Nothing needs attention."]);
    await inEveryLook("findings-clean");
    assert.deepEqual(await verdict({}, { status: "unknown", unchecked: ["clocks of pve3: no answer"] }), ["Incomplete", "No findings in what could be checked.", "clocks of pve3: no answer"]);
    await show("check_settings", { check: "nic_mtu", node: "pve2" });
    assert.deepEqual(await texts("header p, .message"), ["Node pve2 · Only: MTU too large for the bridge", "No findings of this kind. The status comes from other kinds."]);
    await show("check_settings", { offset: 40 });
    assert.deepEqual(await texts(".message"), ["This page is past the last finding."]);
  });

  await t.test("a folded finding counts as all that it stands for", async () => {
    const fold = (report) => ({ ...report, findings: [report.findings[0], { ...report.findings[1], evidence: "20 more of this kind; the first: no second factor" }] });
    await show("check_security", {}, { alter: changed(fold) });
    assert.deepEqual(await texts("section > .row > .muted"), ["21 warnings"]);
  });

  await t.test("accepted findings are counted, also where the answer is a single block", async () => {
    const client = await connect(t, { PROXMOX_IGNORE_FINDINGS: "no_second_factor", PROXMOX_SINGLE_BLOCK: "true" });
    await show("check_security", { offset: 4 }, { client });
    assert.deepEqual(await texts(".pager > span, footer p"), ["5–6 of 6", "3 findings that you have accepted are not shown."]);
    await inEveryLook("findings-accepted");
  });

  await t.test("pages are turned through the host, if it allows calls", async () => {
    const firstPage = changed((report) => ({ ...report, findings: report.findings.slice(0, 3) }), { shown: 3, total: 9, next_offset: 3 });
    await show("check_security", {}, { alter: firstPage });
    assert.deepEqual(await texts(".pager > span, button"), ["1–3 of 9", "Next page"]);
    await view.getByRole("button", { name: "Next page" }).click();
    await view.getByText("4–9 of 9").waitFor();
    assert.equal((await texts(".findings .subject"))[0], "root@pam!backup");
    await view.getByRole("button", { name: "First page" }).click();
    await view.getByText("9 warnings").waitFor();

    await show("check_security", {}, { alter: firstPage, again: failed("cannot reach Proxmox") });
    await view.getByRole("button", { name: "Next page" }).click();
    assert.equal(await view.getByRole("alert").textContent(), "cannot reach Proxmox");
    assert.deepEqual([await view.locator(".findings li").count(), await view.getByRole("button").isEnabled()], [3, true]);
    await inEveryLook("findings-paged");

    await show("check_security", {}, { alter: firstPage, capabilities: {} });
    assert.deepEqual(await texts(".pager > span, button"), ["1–3 of 9"]);
  });

  await t.test("an error, a result of another form and a host that names no tool each show what they can", async () => {
    await show("explain_guest", { vmid: "nobody" });
    assert.match((await texts("[role=alert]"))[0], /nobody/);
    await inEveryLook("findings-error");
    await show("check_security", {}, { alter: changed(() => ({})) });
    assert.deepEqual(await texts("main"), ["This result cannot be drawn; read its text instead."]);
    await show("check_security", {}, { context: { toolInfo: undefined } });
    assert.deepEqual([await texts("h1"), await view.locator(".findings li").count()], [["Check"], 9]);
  });

  await t.test("whatever a cluster or a caller says is shown as text, and fits", async () => {
    for (const [name, { input }] of [["check_health", {}], ...Object.entries(checks)]) {
      for (const text of [markup, "constructor", "x".repeat(200)]) {
        await show(name, input, { alter: changed((report) => ({ ...everyString(report, text), unchecked: [text] }), { hint: text, clipped: [text] }) });
        for (const place of [name === "check_backups" ? "td" : ".findings .subject", ".unchecked", "footer", ...(name === "check_health" ? ["h1", ".node h3", ".guest .name", ".storage"] : [])]) {
          assert.ok((await texts(place)).join().includes(text), `${place} of ${name}`);
        }
        assert.equal(await view.locator("img, b").count(), 0);
        assert.doesNotMatch((await texts("main"))[0], /native code/);
      }
      await inEveryLook(`long-${name}`);
    }
    await show("check_settings", { node: markup }, { alter: () => ({ content: [{ type: "text", text: `{"status":"ok","findings":[]}` }] }) });
    assert.deepEqual(await texts("header p"), [`Node ${markup}`]);
    await show("get_vm_rrd_data", { vmid: 100 }, { alter: failed(markup) });
    assert.deepEqual(await texts("[role=alert]"), [markup]);
  });

  await t.test("a node's history has units, a time axis and a note on merging", async () => {
    await show("get_node_rrd_data", { node: "pve1" });
    assert.deepEqual(await texts("h2"), ["CPU", "Memory", "Network", "Load average", "Root disk", "Pressure stall"]);
    assert.deepEqual(await texts("figure:nth-child(2) .level"), ["0", "64 GiB", "128 GiB"]);
    assert.match((await texts("figure:nth-child(3) .legend"))[0], /^In [\d.]+ [KM]iB\/sOut/);
    assert.match((await texts("figure:first-child .moment")).join(" "), /^\d\d:00( \d\d:00){2,3}$/);
    assert.match((await texts("main > p"))[0], /^1440 samples are merged into \d+/);
    await inEveryLook("history");
  });

  await t.test("another period is fetched through the host, if it allows calls", async () => {
    await show("get_container_rrd_data", { vmid: "200", timeframe: "hour" });
    await view.getByRole("button", { name: "year" }).click();
    await view.getByRole("button", { name: "year", pressed: true }).waitFor();
    assert.match((await texts(".moment"))[0], /^\w+ \d{4}$/);
    await show("get_container_rrd_data", { vmid: "200" }, { capabilities: {} });
    assert.equal(await view.getByRole("button").count(), 0);
  });

  await t.test("missing values and missing rows are gaps, not zeros", async () => {
    const holes = (rows) => rows.slice(0, 50).flatMap((row, i) => (i >= 10 && i < 20 && i !== 15 ? { time: row.time } : i >= 35 && i < 40 ? [] : { ...row, cpu: 0.25 }));
    await show("get_vm_rrd_data", { vmid: "web-1", timeframe: "hour" }, { alter: changed(holes) });
    const cpu = view.locator("figure").first();
    assert.deepEqual([await cpu.locator(".line").count(), await cpu.locator(".lone").count(), await cpu.locator(".gap").count()], [4, 1, 3]);
    assert.equal(await cpu.locator(".legend").textContent(), "Used 25%");
    await cpu.locator(".gap").first().hover({ force: true });
    await cpu.getByText("no data").waitFor();
    await inEveryLook("history-gaps");
  });

  await t.test("an empty series, a single sample and an error each show what they are", async () => {
    for (const alter of [changed(() => []), (result) => result]) {
      await show("get_vm_rrd_data", { vmid: 104 }, { alter });
      assert.deepEqual(await texts(".message"), ["Proxmox has no samples for this period."]);
    }
    await show("get_vm_rrd_data", { vmid: 100 }, { alter: changed((rows) => rows.slice(-1)) });
    assert.equal(await view.locator("figure:first-child .lone").count(), 1);
    await show("get_vm_rrd_data", { vmid: 999 });
    assert.match((await texts("[role=alert]"))[0], /no VM with id 999/);
  });

  assert.deepEqual(mishaps, []);
});
