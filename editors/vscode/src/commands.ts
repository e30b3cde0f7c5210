import * as vscode from "vscode";
import { reporting } from "./errors.ts";
import { PreviewPanel } from "./panel.ts";
import { findProgram } from "./programs.ts";
import type { Target } from "./protocol.ts";
import type { Server } from "./server.ts";
import { runInTerminal } from "./terminal.ts";

/** Adds the preview, and the commands that act on a flow. */
export function registerCommands(context: vscode.ExtensionContext, server: Server): void {
  const panel = new PreviewPanel(context, server);
  const follow = async (editor?: vscode.TextEditor): Promise<void> => {
    const preview = editor && (await server.preview(editor.document.uri.toString()).catch(() => undefined));
    if (preview) {
      panel.follow(vscode.Uri.parse(preview.uri).toString());
    }
  };
  context.subscriptions.push(
    panel,
    vscode.window.onDidChangeActiveTextEditor(follow),
    ...Object.entries(flowCommands(context, server, panel)).map(([id, run]) =>
      vscode.commands.registerCommand(
        id,
        reporting((argument?: vscode.Uri | Target) => run(targetOf(argument))),
      ),
    ),
  );
}

function flowCommands(
  context: vscode.ExtensionContext,
  server: Server,
  panel: PreviewPanel,
): Record<string, (target: Target) => Promise<unknown>> {
  const dryRun = async (target: Target): Promise<void> => {
    await server.execute("combo.dryRun", { ...target, show: false });
    await panel.show(target.uri);
  };
  return {
    "combo.showPlan": (target) => server.execute("combo.plan", target),
    "combo.showPaths": (target) => server.execute("combo.paths", target),
    "combo.showDryRun": dryRun,
    "combo.dryRunWithInput": async (target) => {
      const input = await vscode.window.showInputBox({ title: "Dry run", prompt: "The flow's input. No model is called." });
      if (input !== undefined) {
        await dryRun({ ...target, input });
      }
    },
    "combo.showPreview": async (target) => {
      if (target.test !== undefined) {
        await server.execute("combo.test", { ...target, show: false });
      }
      await panel.show(target.uri);
    },
    "combo.runInTerminal": async (target) => {
      await runInTerminal(findProgram(context, "combo"), await vscode.workspace.openTextDocument(vscode.Uri.parse(target.uri)));
    },
  };
}

/** A lens passes a target, a title button its editor's URI, and the palette nothing. */
function targetOf(argument: vscode.Uri | Target | undefined = vscode.window.activeTextEditor?.document.uri): Target {
  if (argument === undefined) {
    throw new Error("Open a flow first.");
  }
  return argument instanceof vscode.Uri ? { uri: argument.toString() } : argument;
}
