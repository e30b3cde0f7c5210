import { posix } from "node:path";
import * as vscode from "vscode";
import type { LastRun, RealRun, Request } from "./protocol.ts";
import type { Server } from "./server.ts";

/** Spells a URI as VS Code does, so that two can be compared. */
export function canonical(uri: string): string {
  return vscode.Uri.parse(uri).toString();
}

export function flowName(flow: string): string {
  return posix.basename(vscode.Uri.parse(flow).path, ".md");
}

/** The column in which the flow is edited. What the preview opens goes there, so that it does not cover the preview. */
export function columnOf(flow: string): vscode.ViewColumn {
  const holds = ({ input }: vscode.Tab): boolean => input instanceof vscode.TabInputText && input.uri.toString() === flow;
  return vscode.window.tabGroups.all.find((group) => group.tabs.some(holds))?.viewColumn ?? vscode.ViewColumn.One;
}

/** The flow's last real run, with the visits of the node that the request names. */
export async function lastRun(server: Server, { uri, node, line, dropDryRun, dir }: Request): Promise<LastRun> {
  const run = (await server.execute("combo.lastRun", { uri, node, line, dropDryRun })) as Omit<LastRun, "flow"> & RealRun;
  if (dir !== undefined && dir !== run.dir) {
    throw new Error(`${flowName(uri)} has a newer run than the one that was shown.`);
  }
  return { ...run, flow: canonical(run.flow ?? uri) };
}

/** Saves a flow, and the project's and the user's agents and flows. Other files stay unsaved, since a change to one refuses a rerun. */
export async function saveFlow(flow: string, root: string): Promise<void> {
  const own = `${vscode.Uri.file(root).toString()}/.pi/`;
  const isPart = (uri: string): boolean => uri === flow || uri.startsWith(own) || uri.includes("/.pi/agent/");
  const unsaved = vscode.workspace.textDocuments.filter(({ uri, isDirty }) => isDirty && isPart(uri.toString()));
  for (const document of unsaved) {
    const saved = await document.save();
    if (!saved) {
      throw new Error(`${document.fileName} could not be saved.`);
    }
  }
}
