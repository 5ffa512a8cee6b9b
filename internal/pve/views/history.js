// Draws the samples of a node, VM or container.

const round = (value) => Number(value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0));

function bytes(suffix) {
  const power = (value) => Math.min(Math.max(Math.floor(Math.log2(value) / 10), 0), 5);
  return {
    unitOf: (value) => 1024 ** power(value),
    format: (value, like = value) => `${round(value / 1024 ** power(like))} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power(like)]}${suffix}`,
  };
}
const percent = (whole) => ({ unitOf: () => whole / 100, format: (value) => `${round((value * 100) / whole)}%` });
const plain = { unitOf: () => 1, format: (value) => `${round(value)}` };

// A chart is left out if none of its fields has a value. Its limit is the field that holds the most there can be.
const charts = [
  { title: "CPU", scale: percent(1), fields: { cpu: "Used", iowait: "I/O wait" } },
  { title: "Memory", scale: bytes(""), fields: { mem: "Used", memused: "Used", swapused: "Swap" }, limits: ["maxmem", "memtotal"] },
  { title: "Network", scale: bytes("/s"), fields: { netin: "In", netout: "Out" } },
  { title: "Disk I/O", scale: bytes("/s"), fields: { diskread: "Read", diskwrite: "Write" } },
  { title: "Load average", scale: plain, fields: { loadavg: "Load" } },
  { title: "Root disk", scale: bytes(""), fields: { rootused: "Used", disk: "Used" }, limits: ["roottotal", "maxdisk"], zeroIsUnknown: true },
  { title: "Pressure stall", scale: percent(100), fields: { pressurecpusome: "CPU", pressureiosome: "I/O", pressurememorysome: "Memory" } },
];

/** Proxmox leaves an unknown value out, and quotes some numbers. */
const valueOf = (sample, field) => Number.parseFloat(sample[field]);

function timeText(time, options) {
  const date = new Date(time * 1000);
  try {
    return date.toLocaleString(host.context.locale, { ...options, timeZone: host.context.timeZone });
  } catch {
    return date.toLocaleString(undefined, options); // The host's locale or zone is unknown to this browser.
  }
}
const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const day = { month: "short", day: "numeric" };

/** Places the samples' times from 0 to 100. */
function timeAxis(samples) {
  const first = samples[0].time;
  const span = samples.at(-1).time - first;
  const steps = samples.slice(1).map((sample, i) => sample.time - samples[i].time);
  const step = steps.sort((a, b) => a - b)[steps.length >> 1] ?? 0;
  const x = (time) => (span ? ((time - first) / span) * 100 : 50);
  const days = span / 86400;
  const label = days <= 2 ? clock : days <= 180 ? day : { month: "short", year: "numeric" };
  const tickStep = [60, 300, 900, 1200, 3600, 21600, 28800, 43200].find((seconds) => span / seconds <= 4);
  const ticks = [];
  if (tickStep) for (let time = Math.ceil(first / tickStep) * tickStep; x(time) <= 100 && ticks.length < 5; time += tickStep) ticks.push(time);
  else ticks.push(...[0.1, 0.5, 0.9].map((share) => first + share * span));
  const shown = span ? ticks.filter((time) => x(time) <= 97) : [first];
  return { x, step, exact: days <= 180 ? { ...day, ...clock } : { ...day, year: "numeric" }, ticks: shown.map((time) => [x(time), timeText(time, label)]) };
}

/** Splits the samples that are known into unbroken runs. A missing row breaks one too. */
function runsOf(samples, known, step) {
  const runs = [];
  samples.forEach((sample, i) => {
    if (!known(sample)) return;
    const before = samples[i - 1];
    if (before && known(before) && sample.time - before.time <= 1.5 * step) runs.at(-1).push(sample);
    else runs.push([sample]);
  });
  return runs;
}

/** Finds the top of an axis. It is at least one unit, so that idle noise does not look like load. */
function roundUp(value, scale) {
  const unit = scale.unitOf(value);
  const scaled = Math.max(value / unit, 1);
  if (unit >= 1024 && scaled > 1000) return unit * 1024;
  const magnitude = 10 ** Math.floor(Math.log10(scaled));
  return [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].find((factor) => factor * magnitude >= scaled) * magnitude * unit;
}

const svg = (tag, attributes) => set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
const placed = (element, style) => set(element, { style });

function lines(samples, series, axis, top) {
  const drawing = svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true });
  series.forEach(({ field, runs }, i) => {
    for (const run of runs) {
      const points = run.map((sample) => `${axis.x(sample.time).toFixed(2)},${(100 - (valueOf(sample, field) / top) * 100).toFixed(2)}`);
      const d = `M${points.join("L")}h0`;
      if (i === 0) drawing.append(svg("path", { class: "area series0", d: `${d}V100H${axis.x(run[0].time)}Z` }));
      drawing.append(svg("path", { class: `line series${i}${run.length === 1 ? " lone" : ""}`, d }));
    }
  });
  const runs = runsOf(samples, (sample) => series.some(({ field }) => Number.isFinite(valueOf(sample, field))), axis.step);
  const edges = [samples[0], ...runs.flatMap((run) => [run[0], run.at(-1)]), samples.at(-1)].map(({ time }) => axis.x(time));
  const gaps = edges.flatMap((left, i) => (i % 2 === 0 && edges[i + 1] > left ? placed(el(".gap"), `left: ${left}%; width: ${edges[i + 1] - left}%`) : []));
  return [...gaps, drawing];
}

function chart({ title, scale, fields, limits = [], zeroIsUnknown }, samples, axis) {
  const highest = (names) => Math.max(0, ...samples.flatMap((sample) => names.map((name) => valueOf(sample, name) || 0)));
  const series = Object.entries(fields)
    .map(([field, label]) => ({ field, label, shown: el("strong"), runs: runsOf(samples, (sample) => Number.isFinite(valueOf(sample, field)), axis.step) }))
    .filter(({ runs }) => runs.length);
  const peak = highest(Object.keys(fields));
  if (!series.length || (zeroIsUnknown && !peak)) return null;
  const limit = highest(limits);
  const top = limit && limit >= peak ? limit : roundUp(peak, scale);

  const when = el("span.muted");
  const cursor = el(".cursor");
  const readOut = (sample, pointed) => {
    when.textContent = timeText(sample.time, axis.exact);
    placed(cursor, `left: ${axis.x(sample.time)}%`).hidden = !pointed;
    for (const { field, shown } of series) {
      const value = valueOf(sample, field);
      shown.textContent = Number.isFinite(value) ? scale.format(value) : "no data";
    }
  };
  const plot = el(
    ".plot",
    [0, 0.5, 1].map((share) => placed(el(".level", el("span", share ? scale.format(top * share, top) : "0")), `top: ${100 - share * 100}%`)),
    axis.ticks.map(([x, text]) => placed(el("span.moment", text), `left: ${x}%`)),
    lines(samples, series, axis, top),
    cursor,
  );
  plot.onpointermove = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    const distance = (sample) => Math.abs(axis.x(sample.time) - ((clientX - left) / width) * 100);
    readOut(samples.reduce((nearest, sample) => (distance(sample) < distance(nearest) ? sample : nearest)), true);
  };
  plot.onpointerleave = () => readOut(series[0].runs.at(-1).at(-1), false);
  plot.onpointerleave();
  set(plot, { role: "img", "aria-label": `${title}, at most ${scale.format(peak)}` });
  const legend = series.map(({ label, shown }, i) => el(`li.series${i}`, `${label} `, shown));
  return el("figure.card", el(".row", el("h2", title), when), el("ul.legend", legend), plot);
}

function timeframes() {
  const buttons = ["hour", "day", "week", "month", "year"].map((timeframe) => {
    const button = set(el("button", timeframe), { "aria-pressed": !host.input.since && timeframe === (host.input.timeframe || "day") });
    button.onclick = async () => {
      for (const each of buttons) each.disabled = true;
      fill(await callAgain({ timeframe, since: undefined, until: undefined }).then((answer) => draw(...answer), (error) => [heading(), failure(error.message)]));
      document.querySelector("[aria-pressed=true]")?.focus();
    };
    return button;
  });
  return set(el("nav", buttons), { "aria-label": "Period" });
}

function heading(detail) {
  const { cluster, node, vmid } = host.input;
  const subject = vmid ? `Guest ${vmid}` : node ? `Node ${node}` : "History";
  return el("header", el("", el("h1", subject, cluster && ` in ${cluster}`), el("p.muted", detail)), canCallAgain() && timeframes());
}

function draw(rows, note) {
  const samples = (rows ?? [])
    .map((row) => ({ ...row, time: valueOf(row, "time") }))
    .filter(({ time }) => Number.isFinite(time))
    .sort((a, b) => a.time - b.time);
  const axis = samples.length > 0 && timeAxis(samples);
  const figures = axis ? charts.map((each) => chart(each, samples, axis)).filter(Boolean) : [];
  if (!figures.length) return [heading(), el("p.message", "Proxmox has no samples for this period.")];
  const period = [samples[0], samples.at(-1)].map(({ time }) => timeText(time, axis.exact)).join(" – ");
  const grid = el(".charts", figures);
  const remarks = [
    note.thinned_to_every && `${note.total} samples are merged into ${note.shown}, so short ${host.input.cf === "MAX" ? "gaps" : "peaks and gaps"} may not show.`,
    grid.querySelector(".gap") && "Hatched spans have no data.",
    note.hint,
  ].filter(Boolean);
  return [heading(`${host.input.cf === "MAX" ? "Peaks" : "Averages"} · ${period}`), grid, remarks.length > 0 && el("p.muted", remarks.join(" "))];
}

start("history", draw);
