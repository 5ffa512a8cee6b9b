// Runs in the browser: a host for one view, made of the official bridge.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

/** Resolves once the view has connected and has been given the call. The test supplies window.callTool. */
window.showView = async ({ html, hostContext, capabilities, input, result }) => {
  const frame = document.createElement("iframe");
  frame.sandbox = "allow-scripts";
  frame.style = "display: block; width: 100%; border: 0";
  document.body.style.margin = 0;
  document.body.append(frame);

  const bridge = (window.bridge = new AppBridge(null, { name: "e2e", version: "1" }, capabilities, { hostContext }));
  bridge.oncalltool = (params) => window.callTool(params);
  bridge.onsizechange = ({ height }) => (frame.style.height = `${height}px`);
  const initialized = new Promise((resolve) => (bridge.oninitialized = resolve));
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html;
  await initialized;
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
};
