// What all views share: the talk with the host, and a way to build elements.

/** Makes an element from "tag.class.class". Children that are not nodes become text, never markup. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

/** Sets attributes, and returns the element. */
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const failure = (text) => set(el("p.message.critical", text), { role: "alert" });
const fill = (...parts) => document.querySelector("main").replaceChildren(...el("", ...parts).childNodes);

const host = { capabilities: {}, context: {}, input: {} };
const awaited = new Map();
let lastID = 0;

const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

function request(method, params) {
  return new Promise((resolve, reject) => {
    awaited.set(++lastID, { resolve, reject });
    send({ id: lastID, method, params });
  });
}

/** Takes the host's context, or the members of it that changed. */
function adopt(context = {}) {
  Object.assign(host.context, context);
  const { style } = document.documentElement;
  if (context.theme) style.colorScheme = context.theme;
  for (const [name, value] of Object.entries(context.styles?.variables ?? {})) style.setProperty(name, value ?? "");
}

/** Splits a tool's result into its data and its note, or throws the tool's error. */
function unpack(result) {
  const [text, note] = (result.content ?? []).map((block) => block.text);
  if (result.isError) throw new Error(text ?? "The tool failed.");
  try {
    const first = JSON.parse(text);
    if (note !== undefined || first?.data === undefined) return [first, JSON.parse(note ?? "{}")];
    // With PROXMOX_SINGLE_BLOCK the note's members stand beside the data.
    const { data, ...rest } = first;
    return [data, rest];
  } catch {
    throw new Error("This result cannot be drawn; read its text instead.");
  }
}

/** Calls the view's own tool with some arguments changed, and returns its data and note. */
async function callAgain(changes) {
  const input = { ...host.input, ...changes };
  const answer = unpack(await request("tools/call", { name: host.context.toolInfo.tool.name, arguments: input }));
  host.input = input;
  return answer;
}

const canCallAgain = () => Boolean(host.capabilities.serverTools && host.context.toolInfo);

/** Connects to the host. draw gets each result's data and note, and returns the page's elements. */
async function start(name, draw) {
  const handlers = new Map(
    Object.entries({
      "ui/notifications/tool-input": (params) => (host.input = params.arguments ?? {}),
      "ui/notifications/tool-result": (result) => {
        try {
          fill(draw(...unpack(result)));
        } catch (error) {
          fill(failure(error.message));
        }
      },
      "ui/notifications/tool-cancelled": () => fill(el("p.message", "The call was cancelled.")),
      "ui/notifications/host-context-changed": adopt,
      "ui/resource-teardown": () => {},
      ping: () => {},
    }),
  );
  addEventListener("message", ({ source, data }) => {
    if (source !== parent || data?.jsonrpc !== "2.0") return;
    const { id, method, params, result, error } = data;
    if (!method) {
      if (error) awaited.get(id)?.reject(new Error(error.message));
      else awaited.get(id)?.resolve(result);
      awaited.delete(id);
      return;
    }
    handlers.get(method)?.(params);
    if (id !== undefined) send(handlers.has(method) ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
  });

  const hello = await request("ui/initialize", { appInfo: { name: `proxmox-mcp ${name}`, version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" });
  host.capabilities = hello.hostCapabilities ?? {};
  adopt(hello.hostContext);
  send({ method: "ui/notifications/initialized", params: {} });
  new ResizeObserver(() => {
    send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(document.body.getBoundingClientRect().height) } });
  }).observe(document.body);
}
