import * as vscode from "vscode";
import { reporting } from "./errors.ts";
import { canonical, columnOf } from "./flows.ts";
import { pageCommands, type FromPage, type PageState, type Preview, type View } from "./protocol.ts";
import type { Server } from "./server.ts";

const viewType = "combo.preview";

/** What the preview shows of real runs besides the server's picture. */
export interface RunFacts {
  isWorking(flow: string): boolean;
  visits(flow: string, node: string): Promise<View["chosen"]>;
}

/** The one preview beside the editor. It draws the flow that was last active. */
export class PreviewPanel {
  readonly #assets: vscode.Uri;
  readonly #server: Server;
  readonly #facts: RunFacts;
  #panel: vscode.WebviewPanel | undefined;
  #flow = "";
  /** The path of the node whose visits are listed. */
  #chosen: string | undefined;
  /** What the page shows. Clicks refer to it. */
  #drawn: Preview | undefined;
  #drawing = Promise.resolve();
  #queued = false;
  /** Set while it opens a file that it must not follow. */
  #staying = false;

  constructor(context: vscode.ExtensionContext, server: Server, facts: RunFacts) {
    this.#assets = vscode.Uri.joinPath(context.extensionUri, "dist");
    this.#server = server;
    this.#facts = facts;
    context.subscriptions.push(
      server.onPreviewChanged((uri) => {
        if (uri === undefined || canonical(uri) === this.#flow) {
          this.refresh();
        }
      }),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.refresh()),
      vscode.window.onDidChangeActiveTextEditor((editor) => this.#follow(editor)),
      vscode.window.registerWebviewPanelSerializer(viewType, {
        deserializeWebviewPanel: (panel, state?: Partial<PageState>) => {
          this.#restore(panel, state?.flow);
          return Promise.resolve();
        },
      }),
    );
  }

  /** Opens the panel on a flow, or on the flow of a test file. */
  async show(uri: string): Promise<void> {
    const preview = await this.#server.preview(uri);
    if (preview === null) {
      throw new Error("This file is not a flow.");
    }
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    this.#panel ??= this.#fill(vscode.window.createWebviewPanel(viewType, "Preview", place, { retainContextWhenHidden: true }));
    if (!this.#panel.visible) {
      this.#panel.reveal(undefined, true);
    }
    this.#turnTo(canonical(preview.uri));
  }

  /** The flow that it draws, while it has the focus. */
  get focusedFlow(): string | undefined {
    return this.#panel?.active ? this.#flow : undefined;
  }

  shows(flow: string): boolean {
    return this.#panel?.visible === true && flow === this.#flow;
  }

  /** Draws again. Drawings take turns, and all the calls that come during one share the next. */
  refresh(): void {
    if (this.#queued) {
      return;
    }
    this.#queued = true;
    // A flow that was deleted, or is no flow any more, keeps its last picture.
    this.#drawing = this.#drawing.then(() => this.#draw()).catch((error: unknown) => this.#server.log.warn(String(error)));
  }

  async #draw(): Promise<void> {
    this.#queued = false;
    const flow = this.#flow;
    const node = this.#chosen;
    const preview = this.#panel && (await this.#server.preview(flow));
    if (!preview) {
      return;
    }
    // The node may have been renamed since it was chosen.
    const hasVisits = node !== undefined && preview.run?.real !== undefined && preview.nodes?.some(({ path }) => path === node);
    const chosen = hasVisits ? await this.#facts.visits(flow, node) : undefined;
    if (this.#panel !== undefined && flow === this.#flow) {
      this.#drawn = preview;
      this.#panel.title = `Preview ${preview.name}`;
      const working = this.#facts.isWorking(flow) || this.#facts.isWorking(canonical(preview.run?.real?.flow ?? flow));
      const view: View = { preview, chosen, working, trusted: vscode.workspace.isTrusted };
      await this.#panel.webview.postMessage(view);
    }
  }

  async #follow(editor?: vscode.TextEditor): Promise<void> {
    if (this.#panel === undefined || this.#staying || editor?.document.uri.scheme !== "file") {
      return;
    }
    const preview = await this.#server.preview(editor.document.uri.toString()).catch(() => undefined);
    if (preview) {
      this.#turnTo(canonical(preview.uri));
    }
  }

  #turnTo(flow: string): void {
    if (flow !== this.#flow) {
      this.#flow = flow;
      this.#chosen = undefined;
    }
    this.refresh();
  }

  /** Takes back the panel from before a reload, whose page kept its flow. VS Code gives a hidden one back only once it is shown. */
  #restore(panel: vscode.WebviewPanel, flow?: string): void {
    if (this.#panel !== undefined || flow === undefined) {
      panel.dispose();
      return;
    }
    this.#panel = this.#fill(panel);
    this.#turnTo(canonical(flow));
  }

  #fill(panel: vscode.WebviewPanel): vscode.WebviewPanel {
    panel.webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [this.#assets] };
    panel.webview.html = page(panel.webview, this.#assets);
    panel.webview.onDidReceiveMessage(reporting((message: FromPage) => this.#receive(message)));
    panel.onDidDispose(() => (this.#panel = undefined));
    return panel;
  }

  async #receive(message: FromPage): Promise<void> {
    switch (message.kind) {
      case "ready":
        this.refresh();
        return;
      case "choose":
        return this.#choose(message.id);
      case "command":
        if (pageCommands.includes(message.command)) {
          await vscode.commands.executeCommand(`combo.${message.command}`, message.request);
        }
    }
  }

  async #choose(id?: string): Promise<void> {
    const node = this.#drawn?.nodes?.find((node) => node.id === id);
    this.#chosen = node?.path;
    this.refresh();
    if (node === undefined) {
      return;
    }
    const { start, end } = node.location.range;
    // In a real run the next step is among the visits, so neither the focus nor the preview goes to the node's file.
    this.#staying = this.#drawn?.run?.real !== undefined && node.faults === undefined;
    try {
      await vscode.window.showTextDocument(vscode.Uri.parse(node.location.uri), {
        viewColumn: columnOf(this.#flow),
        selection: new vscode.Range(start.line, start.character, end.line, end.character),
        preserveFocus: this.#staying,
      });
    } finally {
      this.#staying = false;
    }
  }
}

/** The page holds no text of the flow's: all of it arrives as messages. Mermaid colours its drawing by style attributes. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = crypto.randomUUID();
  const sources = `script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; style-src-attr 'unsafe-inline'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; ${sources}">
<link rel="stylesheet" nonce="${nonce}" href="${asset("page.css")}">
</head>
<body>
<header>
<h1 id="name"></h1><span id="notice" role="status"></span>
<button id="smaller" aria-label="Zoom out">−</button><button id="fit">Fit</button><button id="larger" aria-label="Zoom in">+</button>
<span id="launch" class="buttons"></span>
</header>
<main id="diagram"></main>
<div id="tip" role="tooltip" hidden></div>
<ul id="faults" aria-label="Faults"></ul>
<section id="run" hidden>
<div id="run-bar">
<button id="fold" aria-expanded="true" aria-label="Details"></button>
<span id="run-title" role="status"></span><span id="run-summary"></span><span id="run-actions" class="buttons"></span>
</div>
<div id="run-body"><div id="question"></div><p id="why"></p><div id="visits"></div><pre id="run-text" tabindex="0"></pre></div>
</section>
<script type="module" nonce="${nonce}" src="${asset("page.js")}"></script>
</body>
</html>`;
}
