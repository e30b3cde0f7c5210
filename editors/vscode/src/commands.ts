import * as vscode from "vscode";
import { Documents } from "./documents.ts";
import { reporting } from "./errors.ts";
import { canonical } from "./flows.ts";
import { Launcher } from "./launcher.ts";
import { PreviewPanel } from "./panel.ts";
import type { Request } from "./protocol.ts";
import { Runs } from "./runs.ts";
import type { Server } from "./server.ts";
import { Tries } from "./tries.ts";
import { Visits } from "./visits.ts";

type Commands = Record<string, (request: Request) => Promise<unknown>>;

/** Adds the preview, and the commands that act on a flow and on its runs. */
export function registerCommands(context: vscode.ExtensionContext, server: Server): void {
  const launcher = new Launcher(context);
  const documents = new Documents(context);
  const panel: PreviewPanel = new PreviewPanel(context, server, {
    isWorking: (flow) => runs.isWorking(flow),
    visits: (flow, node) => visits.of(flow, node),
  });
  const runs = new Runs(server, launcher, panel);
  const tries = new Tries(server, launcher, documents, () => panel.refresh());
  const visits = new Visits(server, launcher, documents, tries);
  const commands: Commands = {
    ...freeCommands(server, panel),
    "combo.runInTerminal": (request) => runs.run(request),
    "combo.rerun": (request) => runs.rerun(request),
    "combo.resume": (request) => runs.resume(request),
    "combo.stopRun": (request) => runs.stop(request),
    "combo.tryPrompt": (request) => tries.start(request),
    "combo.openVisit": (request) => visits.open(request),
  };
  const adopt = (): void => {
    for (const job of launcher.adopt()) {
      const tried = job.order.tries;
      void reporting(() => (tried === undefined ? runs.adopt(job) : tries.adopt(job, tried)))();
    }
  };
  for (const [id, run] of Object.entries(commands)) {
    const handler = reporting((argument?: vscode.Uri | Request) => {
      adopt(); // Another window may be paying for the same.
      return run(requestOf(panel, argument));
    });
    context.subscriptions.push(vscode.commands.registerCommand(id, handler));
  }
  context.subscriptions.push(vscode.workspace.onDidChangeWorkspaceFolders(adopt), vscode.window.onDidChangeActiveTextEditor(adopt));
  adopt();
}

/** Those that the server does alone, with no model. */
function freeCommands(server: Server, panel: PreviewPanel): Commands {
  const dryRun = async (request: Request): Promise<void> => {
    await server.execute("combo.dryRun", { ...request, show: false });
    await panel.show(request.uri);
  };
  return {
    "combo.showPlan": (request) => server.execute("combo.plan", request),
    "combo.showPaths": (request) => server.execute("combo.paths", request),
    "combo.showDryRun": dryRun,
    "combo.dryRunWithInput": async (request) => {
      const input = await vscode.window.showInputBox({ title: "Dry run", prompt: "The flow's input. No model is called." });
      if (input !== undefined) {
        await dryRun({ ...request, input });
      }
    },
    "combo.showPreview": async (request) => {
      if (request.test !== undefined) {
        await server.execute("combo.test", { ...request, show: false });
      }
      await panel.show(request.uri);
    },
  };
}

/** A lens and the preview pass a request, a title button its editor's URI, and the palette nothing. */
function requestOf(panel: PreviewPanel, argument?: vscode.Uri | Request): Request {
  if (argument instanceof vscode.Uri) {
    return { uri: argument.toString() };
  }
  if (argument !== undefined) {
    return { ...argument, uri: canonical(argument.uri) };
  }
  if (panel.focusedFlow !== undefined) {
    return { uri: panel.focusedFlow };
  }
  const editor = vscode.window.activeTextEditor;
  if (editor === undefined) {
    throw new Error("Open a flow first.");
  }
  return { uri: editor.document.uri.toString(), line: editor.selection.active.line };
}
