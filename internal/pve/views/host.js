// The talk with the host, by the protocol of MCP Apps.
import { el, failure, fill } from "./page.js";

/** @import { Child } from "./page.js" */

/**
 * @typedef {object} Note What the server says beside a result's data.
 * @property {number} [shown]
 * @property {number} [total]
 * @property {number} [next_offset]
 * @property {number} [thinned_to_every]
 * @property {string[]} [clipped]
 * @property {string[]} [unchecked]
 * @property {string} [hint]
 */

/**
 * @typedef {object} Context
 * @property {"light" | "dark"} [theme]
 * @property {string} [locale]
 * @property {string} [timeZone]
 * @property {{variables?: Record<string, string | undefined>}} [styles]
 * @property {{tool: {name: string}}} [toolInfo]
 */

/** @typedef {Record<string, string | number | boolean | undefined>} Input A call's arguments. */
/** @typedef {{content?: {text?: string}[], isError?: boolean}} ToolResult */
/** @typedef {{serverTools?: object}} Capabilities */

/**
 * @typedef {{
 *   "ui/initialize": {hostCapabilities?: Capabilities, hostContext?: Context},
 *   "tools/call": ToolResult,
 * }} Replies What the host answers to each request.
 */

/**
 * @typedef {{method: "ui/notifications/tool-input", params: {arguments?: Input}}
 *   | {method: "ui/notifications/tool-result", params: ToolResult}
 *   | {method: "ui/notifications/host-context-changed", params: Context}
 *   | {method: "ui/notifications/tool-cancelled" | "ui/resource-teardown" | "ping"}} Order What the host sends unasked.
 */

/** @typedef {{method?: undefined, id: number, result?: unknown, error?: {message: string}}} Reply */

/** @type {{capabilities: Capabilities, context: Context, input: Input}} */
export const host = { capabilities: {}, context: {}, input: {} };

/** @type {Map<number, (reply: Reply) => void>} */
const awaited = new Map();
let lastID = 0;

/** @type {(result: ToolResult) => Child} */
let drawResult;

/** @param {object} message */
const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

/**
 * @template {keyof Replies} Method
 * @param {Method} method
 * @param {object} params
 * @returns {Promise<Replies[Method]>}
 */
function request(method, params) {
  return new Promise((resolve, reject) => {
    awaited.set(++lastID, ({ result, error }) => (error ? reject(new Error(error.message)) : resolve(/** @type {Replies[Method]} */ (result))));
    send({ id: lastID, method, params });
  });
}

/**
 * Takes the host's context, or the members of it that changed.
 * @param {Context} context
 */
function adopt(context = {}) {
  Object.assign(host.context, context);
  const { style } = document.documentElement;
  if (context.theme) style.colorScheme = context.theme;
  for (const [name, value] of Object.entries(context.styles?.variables ?? {})) style.setProperty(name, value ?? "");
}

/**
 * Splits a tool's result into its data and its note.
 * @param {ToolResult} result
 * @returns {[unknown, Note]}
 */
function unpack(result) {
  const [text = "", note] = (result.content ?? []).map((block) => block.text);
  const first = JSON.parse(text);
  if (note !== undefined || first?.data === undefined) return [first, JSON.parse(note ?? "{}")];
  // With PROXMOX_SINGLE_BLOCK the note's members stand beside the data.
  const { data, ...rest } = first;
  return [data, rest];
}

export const canCallAgain = () => Boolean(host.capabilities.serverTools && host.context.toolInfo);

/**
 * Calls the view's own tool with some arguments changed, and draws its result. If that fails, the page stays, and says why under the controls.
 * @param {Input} changes
 * @param {HTMLElement} controls Holds the buttons that must wait meanwhile.
 */
export async function callAgain(changes, controls) {
  const before = host.input;
  const buttons = controls.querySelectorAll("button");
  for (const button of buttons) button.disabled = true;
  document.querySelector("[role=alert]")?.remove();
  try {
    host.input = { ...before, ...changes };
    fill(drawResult(await request("tools/call", { name: host.context.toolInfo?.tool.name, arguments: host.input })));
  } catch (error) {
    host.input = before;
    for (const button of buttons) button.disabled = false;
    controls.closest("header, .row")?.after(failure(error));
  }
}

/**
 * Does what the host says, and returns false where that is not understood.
 * @param {Order} order
 */
function obey(order) {
  switch (order.method) {
    case "ui/notifications/tool-input":
      host.input = order.params.arguments ?? {};
      return true;
    case "ui/notifications/tool-result":
      try {
        fill(drawResult(order.params));
      } catch (error) {
        fill(failure(error));
      }
      return true;
    case "ui/notifications/tool-cancelled":
      fill(el("p.message", "The call was cancelled."));
      return true;
    case "ui/notifications/host-context-changed":
      adopt(order.params);
      return true;
    default:
      return ["ping", "ui/resource-teardown"].includes(order.method);
  }
}

/** @param {MessageEvent<{jsonrpc?: string, id?: number} & (Order | Reply) | null>} event */
function receive({ source, data }) {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (data.method === undefined) {
    awaited.get(data.id)?.(data);
    awaited.delete(data.id);
    return;
  }
  const understood = obey(data);
  if (data.id !== undefined) send(understood ? { id: data.id, result: {} } : { id: data.id, error: { code: -32601, message: "Method not found" } });
}

/**
 * Connects to the host.
 * @template Data
 * @param {string} name
 * @param {(data: Data, note: Note) => Child} draw Makes the page for a result.
 */
export async function start(name, draw) {
  drawResult = (result) => {
    if (result.isError) throw new Error(result.content?.[0]?.text ?? "The tool failed.");
    try {
      const [data, note] = unpack(result);
      return draw(/** @type {Data} */ (data), note);
    } catch (cause) {
      throw new Error("This result cannot be drawn; read its text instead.", { cause });
    }
  };
  addEventListener("message", receive);
  const hello = await request("ui/initialize", { appInfo: { name: `proxmox-mcp ${name}`, version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" });
  host.capabilities = hello.hostCapabilities ?? {};
  adopt(hello.hostContext);
  send({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(() => {
    send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.getBoundingClientRect().height) } });
  }).observe(document.body);
}
