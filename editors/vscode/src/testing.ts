// The Testing view. testing-tree.ts lists the tests, testing-run.ts runs them, and this file tells both what has changed.
import { posix } from "node:path";
import * as vscode from "vscode";
import { reporting } from "./errors.ts";
import type { Server } from "./server.ts";
import { loadDetailedCoverage } from "./testing-coverage.ts";
import { showBreachCommand } from "./testing-messages.ts";
import { TestRunner } from "./testing-run.ts";
import { isOpen, isTestFile, TestTree } from "./testing-tree.ts";

/** These folders change a great deal, and the server looks for no test in them. */
const passedOver = /(^|\/)(node_modules|\.git|\.pi\/runs)\//;

/** Lists the flows' tests and rules in the Testing view. */
export function registerTesting(context: vscode.ExtensionContext, server: Server): void {
  const controller = vscode.tests.createTestController("combo", "Combo");
  const tree = new TestTree(controller, server);
  const runner = new TestRunner(controller, server, tree);
  controller.resolveHandler = reporting((file?: vscode.TestItem) => (file?.uri ? tree.list(file.uri) : tree.findAll()));
  controller.refreshHandler = reporting(() => tree.findAll());
  const run = reporting((request: vscode.TestRunRequest) => runner.run(request));
  controller.createRunProfile("Run", vscode.TestRunProfileKind.Run, run, true);
  controller.createRunProfile("Coverage", vscode.TestRunProfileKind.Coverage, run, true).loadDetailedCoverage = loadDetailedCoverage;
  context.subscriptions.push(
    controller,
    tree,
    vscode.commands.registerCommand(
      showBreachCommand,
      reporting((uri: string, test: string) => showBreach(server, uri, test)),
    ),
    ...followChanges(tree, runner),
  );
  vscode.workspace.textDocuments.forEach(({ uri }) => tree.listSoon(uri));
}

function followChanges(tree: TestTree, runner: TestRunner): vscode.Disposable[] {
  const edited = (uri: vscode.Uri): void => {
    runner.outdate(uri);
    tree.listSoon(uri);
  };
  const cameOrWent = async (uri: vscode.Uri): Promise<void> => {
    if (passedOver.test(vscode.workspace.asRelativePath(uri, false))) {
      return;
    }
    edited(uri);
    // A flow makes the file beside it a test file. A folder is reported alone, without what it holds.
    if (isTestFile(uri) || posix.extname(uri.path) === ".md" || tree.hasFilesUnder(uri) || (await isFolder(uri))) {
      tree.findSoon();
    }
  };
  const watcher = vscode.workspace.createFileSystemWatcher("**");
  return [
    watcher,
    watcher.onDidCreate(cameOrWent),
    watcher.onDidDelete(cameOrWent),
    // An open document reports its own changes, and saving it is none.
    watcher.onDidChange((uri) => isOpen(uri) || edited(uri)),
    vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => contentChanges.length > 0 && edited(document.uri)),
    vscode.workspace.onDidOpenTextDocument(({ uri }) => tree.listSoon(uri)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => tree.findSoon()),
  ];
}

async function isFolder(uri: vscode.Uri): Promise<boolean> {
  return vscode.workspace.fs.stat(uri).then(
    ({ type }) => (type & vscode.FileType.Directory) !== 0,
    () => false,
  );
}

async function showBreach(server: Server, uri: string, test: string): Promise<void> {
  const answers = (await server.execute("combo.breach", { uri, test })) as string;
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(answers));
  await vscode.window.showTextDocument(await vscode.languages.setTextDocumentLanguage(document, "yaml"));
  await vscode.commands.executeCommand("combo.showPreview", { uri });
}
