// The page's link to the extension, and what VS Code keeps for it across a reload.
import type { FromPage, PageState } from "../src/protocol.ts";

const host = acquireVsCodeApi<PageState>();

export function send(message: FromPage): void {
  host.postMessage(message);
}

export function state(): PageState {
  return { flow: "", drafts: {}, ...host.getState() };
}

export function keep(change: Partial<PageState>): void {
  host.setState({ ...state(), ...change });
}
