import * as vscode from "vscode";

const scheme = "combo-run";

/** Read-only documents, which hold what a run was given and what it made. */
export class Documents implements vscode.TextDocumentContentProvider {
  readonly #texts = new Map<string, string>();
  readonly #changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.#changed.event;

  constructor(context: vscode.ExtensionContext) {
    context.subscriptions.push(this.#changed, vscode.workspace.registerTextDocumentContentProvider(scheme, this));
  }

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.#texts.get(uri.toString());
  }

  /** Makes the document with this name in this run, or gives it a new text. */
  async open(dir: string, name: string, language: string, text: string): Promise<vscode.TextDocument> {
    // A tab shows only what follows the last slash, and a visit needs its whole path.
    const uri = vscode.Uri.from({ scheme, path: `/${name.replaceAll("/", "\u2215")}`, query: dir });
    this.#texts.set(uri.toString(), text);
    this.#changed.fire(uri);
    return vscode.languages.setTextDocumentLanguage(await vscode.workspace.openTextDocument(uri), language);
  }
}
