// A thin client: combo-ls has every rule, and this adds commands, the preview and the tests' view.
import * as vscode from "vscode";
import { registerCommands } from "./commands.ts";
import { reporting } from "./errors.ts";
import { registerLinkPasting } from "./prose.ts";
import { Server } from "./server.ts";
import { registerTesting } from "./testing.ts";

const flowLanguage = "combo-flow";
/** The server starts so quickly that a restart is how it learns of a change. */
const serverSettings = ["combo.serverPath", "combo.scripts"];
let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = (running = new Server(context));
  const restart = reporting(() => server.restart());
  const adopt = flowAdopter(server);
  const attend = (): Promise<void> => adopt(vscode.window.activeTextEditor?.document);
  context.subscriptions.push(
    vscode.commands.registerCommand("combo.restartServer", restart),
    vscode.workspace.onDidChangeConfiguration((change) => serverSettings.some((name) => change.affectsConfiguration(name)) && restart()),
    vscode.workspace.onDidSaveTextDocument(attend),
    vscode.window.onDidChangeActiveTextEditor(attend),
    registerLinkPasting(flowLanguage),
  );
  const started = restart();
  registerCommands(context, server);
  registerTesting(context, server);
  await started;
  await attend();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** Gives the flow language to Markdown that the server knows as a flow: once, so that the user can switch back. */
function flowAdopter(server: Server): (document?: vscode.TextDocument) => Promise<void> {
  const adopted = new Set<string>();
  return async (document) => {
    if (document?.languageId !== "markdown" || document.uri.scheme !== "file") {
      return;
    }
    const uri = document.uri.toString();
    if (!adopted.has(uri) && (await server.preview(uri).catch(() => undefined))) {
      adopted.add(uri);
      await vscode.languages.setTextDocumentLanguage(document, flowLanguage);
    }
  };
}
