// Draws the samples of a node, VM or container.
import { callAgain, canCallAgain, host, start } from "./host.js";
import { el, set, svg } from "./page.js";
import { capitalized, clock, dateText, day } from "./words.js";

/** @import { Note } from "./host.js" */

/** @typedef {Record<string, number | string | null | undefined>} Row */
/** @typedef {Row & {time: number}} Sample The time is in seconds. */
/** @typedef {{unitOf: (value: number) => number, format: (value: number, like?: number) => string}} Scale A value is worded in the unit of like. */
/** @typedef {{field: string, runs: Sample[][]}} Series */

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {Scale} scale
 * @property {Record<string, string>} fields Gives each line's label.
 * @property {string[]} [limits] Names the fields that hold the most there can be.
 * @property {boolean} [zeroIsUnknown]
 */

/**
 * @typedef {object} Axis
 * @property {(time: number) => number} x Places a time from 0 to 100.
 * @property {number} step Is the usual time between two samples.
 * @property {Intl.DateTimeFormatOptions} exact Words the time of one sample.
 * @property {{x: number, text: string}[]} ticks
 */

/** @param {number} value */
const round = (value) => Number(value.toFixed(value < 10 ? 2 : value < 100 ? 1 : 0));

/**
 * @param {string} suffix
 * @returns {Scale}
 */
function bytes(suffix) {
  /** @param {number} value */
  const power = (value) => Math.min(Math.max(Math.floor(Math.log2(value) / 10), 0), 5);
  return {
    unitOf: (value) => 1024 ** power(value),
    format: (value, like = value) => `${round(value / 1024 ** power(like))} ${["B", "KiB", "MiB", "GiB", "TiB", "PiB"][power(like)]}${suffix}`,
  };
}

/** @type {(whole: number) => Scale} */
const percent = (whole) => ({ unitOf: () => whole / 100, format: (value) => `${round((value * 100) / whole)}%` });

/** @type {Scale} */
const plain = { unitOf: () => 1, format: (value) => `${round(value)}` };

/**
 * A chart is left out if none of its fields has a value.
 * @type {Chart[]}
 */
const charts = [
  { title: "CPU", scale: percent(1), fields: { cpu: "Used", iowait: "I/O wait" } },
  { title: "Memory", scale: bytes(""), fields: { mem: "Used", memused: "Used", swapused: "Swap" }, limits: ["maxmem", "memtotal"] },
  { title: "Network", scale: bytes("/s"), fields: { netin: "In", netout: "Out" } },
  { title: "Disk I/O", scale: bytes("/s"), fields: { diskread: "Read", diskwrite: "Write" } },
  { title: "Load average", scale: plain, fields: { loadavg: "Load" } },
  { title: "Root disk", scale: bytes(""), fields: { rootused: "Used", disk: "Used" }, limits: ["roottotal", "maxdisk"], zeroIsUnknown: true },
  { title: "Pressure stall", scale: percent(100), fields: { pressurecpusome: "CPU", pressureiosome: "I/O", pressurememorysome: "Memory" } },
];

/**
 * Proxmox leaves an unknown value out, and quotes some numbers.
 * @type {(row: Row, field: string) => number}
 */
const valueOf = (row, field) => Number.parseFloat(String(row[field]));

/** @type {(time: number, options: Intl.DateTimeFormatOptions) => string} */
const timeText = (time, options) => dateText(new Date(time * 1000), options);

/**
 * @template Item
 * @param {Item[]} items Is not empty.
 */
const lastOf = (items) => items[items.length - 1];

/**
 * @param {Sample[]} samples
 * @returns {Axis}
 */
function timeAxis(samples) {
  const first = samples[0].time;
  const span = lastOf(samples).time - first;
  const steps = samples.slice(1).map((sample, i) => sample.time - samples[i].time);
  const step = steps.sort((a, b) => a - b)[steps.length >> 1] ?? 0;
  /** @param {number} time */
  const x = (time) => (span ? ((time - first) / span) * 100 : 50);
  const days = span / 86400;
  /** @type {Intl.DateTimeFormatOptions} */
  const label = days <= 2 ? clock : days <= 180 ? day : { month: "short", year: "numeric" };
  const tickStep = [60, 300, 900, 1200, 3600, 21600, 28800, 43200].find((seconds) => span / seconds <= 4);
  const ticks = [];
  if (tickStep) for (let time = Math.ceil(first / tickStep) * tickStep; x(time) <= 100 && ticks.length < 5; time += tickStep) ticks.push(time);
  else ticks.push(...[0.1, 0.5, 0.9].map((share) => first + share * span));
  const shown = span ? ticks.filter((time) => x(time) <= 97) : [first];
  return { x, step, exact: days <= 180 ? { ...day, ...clock } : { ...day, year: "numeric" }, ticks: shown.map((time) => ({ x: x(time), text: timeText(time, label) })) };
}

/**
 * Splits the samples that are known into unbroken runs. A missing row breaks one too.
 * @param {Sample[]} samples
 * @param {(sample: Sample) => boolean} known
 * @param {number} step
 */
function runsOf(samples, known, step) {
  /** @type {Sample[][]} */
  const runs = [];
  samples.forEach((sample, i) => {
    if (!known(sample)) return;
    const before = samples[i - 1];
    if (before && known(before) && sample.time - before.time <= 1.5 * step) lastOf(runs).push(sample);
    else runs.push([sample]);
  });
  return runs;
}

/**
 * Finds the top of an axis. It is at least one unit, so that idle noise does not look like load.
 * @param {number} value
 * @param {Scale} scale
 */
function roundUp(value, scale) {
  const unit = scale.unitOf(value);
  const scaled = Math.max(value / unit, 1);
  if (unit >= 1024 && scaled > 1000) return unit * 1024;
  const magnitude = 10 ** Math.floor(Math.log10(scaled));
  return ([1, 1.2, 1.6, 2, 3, 4, 6, 8].find((factor) => factor * magnitude >= scaled) ?? 10) * magnitude * unit;
}

/** @type {(element: HTMLElement, style: string) => HTMLElement} */
const placed = (element, style) => set(element, { style });

/**
 * @param {Sample[]} samples
 * @param {Series[]} series
 * @param {Axis} axis
 * @param {number} top
 */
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
  const edges = [samples[0], ...runs.flatMap((run) => [run[0], lastOf(run)]), lastOf(samples)].map(({ time }) => axis.x(time));
  const gaps = edges.flatMap((left, i) => (i % 2 === 0 && edges[i + 1] > left ? placed(el(".gap"), `left: ${left}%; width: ${edges[i + 1] - left}%`) : []));
  return [...gaps, drawing];
}

/**
 * @param {Chart} chart
 * @param {Sample[]} samples
 * @param {Axis} axis
 */
function chart({ title, scale, fields, limits = [], zeroIsUnknown }, samples, axis) {
  /** @param {string[]} names */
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
  /** @type {(sample: Sample, pointed: boolean) => void} */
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
    axis.ticks.map(({ x, text }) => placed(el("span.moment", text), `left: ${x}%`)),
    lines(samples, series, axis, top),
    cursor,
  );
  plot.onpointermove = ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    /** @param {Sample} sample */
    const distance = (sample) => Math.abs(axis.x(sample.time) - ((clientX - left) / width) * 100);
    readOut(samples.reduce((nearest, sample) => (distance(sample) < distance(nearest) ? sample : nearest)), true);
  };
  const readOutLatest = () => readOut(lastOf(lastOf(series[0].runs)), false);
  plot.onpointerleave = readOutLatest;
  readOutLatest();
  set(plot, { role: "img", "aria-label": `${title}, at most ${scale.format(peak)}` });
  const legend = series.map(({ label, shown }, i) => el(`li.series${i}`, `${label} `, shown));
  return el("figure.card", el(".row", el("h2", title), when), el("ul.legend", legend), plot);
}

function timeframes() {
  const periods = set(el("nav"), { "aria-label": "Period" });
  for (const timeframe of ["hour", "day", "week", "month", "year"]) {
    const button = set(el("button", capitalized(timeframe)), { "aria-pressed": !host.input.since && timeframe === (host.input.timeframe || "day") });
    button.onclick = async () => {
      await callAgain({ timeframe, since: undefined, until: undefined }, periods);
      /** @type {HTMLElement | null} */ (document.querySelector("[aria-pressed=true]"))?.focus();
    };
    periods.append(button);
  }
  return periods;
}

/** @param {string} [detail] */
function heading(detail) {
  const { cluster, node, vmid } = host.input;
  const subject = vmid ? `Guest ${vmid}` : node ? `Node ${node}` : "History";
  return el("header", el("", el("h1", subject, cluster ? ` in ${cluster}` : ""), el("p.muted", detail)), canCallAgain() && timeframes());
}

/**
 * @param {Row[] | null} rows
 * @param {Note} note
 */
function draw(rows, note) {
  const samples = (rows ?? [])
    .map((row) => ({ ...row, time: valueOf(row, "time") }))
    .filter(({ time }) => Number.isFinite(time))
    .sort((a, b) => a.time - b.time);
  const axis = samples.length > 0 && timeAxis(samples);
  const figures = axis ? charts.map((each) => chart(each, samples, axis)).filter(Boolean) : [];
  if (!axis || !figures.length) return [heading(), el("p.message", "Proxmox has no samples for this period.")];
  const period = [samples[0], lastOf(samples)].map(({ time }) => timeText(time, axis.exact)).join(" – ");
  const grid = el(".charts", figures);
  const remarks = [
    note.thinned_to_every && `${note.total} samples are merged into ${note.shown}, so short ${host.input.cf === "MAX" ? "gaps" : "peaks and gaps"} may not show.`,
    grid.querySelector(".gap") && "Hatched spans have no data.",
    note.hint,
  ].filter(Boolean);
  return [heading(`${host.input.cf === "MAX" ? "Peaks" : "Averages"} · ${period}`), grid, remarks.length > 0 && el("p.muted", remarks.join(" "))];
}

start("history", draw);
