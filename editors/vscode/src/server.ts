import * as vscode from "vscode";
import { ExecuteCommandRequest, LanguageClient, TransportKind, type MessageSignature } from "vscode-languageclient/node";
import { reporting } from "./errors.ts";
import { findProgram } from "./programs.ts";
import type { Preview, Target } from "./protocol.ts";

/** A request that meets the client as it stops has no answer, which is not worth an error message. */
class RestartableClient extends LanguageClient {
  override handleFailedRequest<T>(
    type: MessageSignature,
    token: vscode.CancellationToken | undefined,
    error: unknown,
    fallback: T,
    notify?: boolean,
    throwOnCancel?: boolean,
  ): T {
    // The middleware reports a command's failure.
    const notifies = type.method === ExecuteCommandRequest.method ? false : notify;
    return this.isRunning() ? super.handleFailedRequest(type, token, error, fallback, notifies, throwOnCancel) : fallback;
  }
}

const documentSelector = [
  { scheme: "file", language: "combo-flow" },
  { scheme: "file", language: "markdown" },
  { scheme: "file", pattern: "**/*.{test,answers}.{yaml,yml}" },
  { scheme: "file", pattern: "**/*.answers.json" },
  { scheme: "file", pattern: "**/SKILL.md" },
];

/** VS Code keeps a document after its file has gone, so the server must know which ones hold unsaved work. */
async function sayIfModified(client: LanguageClient, document: vscode.TextDocument): Promise<void> {
  if (vscode.languages.match(documentSelector, document) > 0) {
    await client.sendNotification("combo/modified", { uri: document.uri.toString(), modified: document.isDirty });
  }
}

/** The connection to combo-ls. It outlives each process, so that a restart changes nothing for its users. */
export class Server {
  readonly #context: vscode.ExtensionContext;
  readonly #previewChanged = new vscode.EventEmitter<string | undefined>();
  #client: Promise<LanguageClient> | undefined;

  readonly log = vscode.window.createOutputChannel("Combo", { log: true });
  /** Fires with the URI of a flow whose preview may differ, or with none when any may. */
  readonly onPreviewChanged = this.#previewChanged.event;

  constructor(context: vscode.ExtensionContext) {
    this.#context = context;
    context.subscriptions.push(
      this.log,
      this.#previewChanged,
      // An event with no change of text is one of `isDirty`.
      vscode.workspace.onDidChangeTextDocument(async ({ document, contentChanges }) => {
        if (contentChanges.length === 0) {
          await this.#client?.then((client) => sayIfModified(client, document)).catch(() => undefined); // A failed start has been reported.
        }
      }),
    );
  }

  async restart(): Promise<void> {
    this.#client = this.stop().then(() => this.#start());
    await this.#client;
    this.#previewChanged.fire(undefined);
  }

  async stop(): Promise<void> {
    // A server that never started has been reported, and has nothing to stop.
    await this.#client?.then((client) => client.dispose()).catch(() => undefined);
  }

  async execute(command: string, argument: object, token?: vscode.CancellationToken): Promise<unknown> {
    const client = await this.#client;
    return client?.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] }, token);
  }

  /** Null when the file is neither a flow nor the tests or answers of one. */
  async preview(uri: string): Promise<Preview | null> {
    return (await this.execute("combo.preview", { uri })) as Preview | null;
  }

  async #start(): Promise<LanguageClient> {
    const client: LanguageClient = new RestartableClient(
      "combo",
      "Combo",
      { command: findProgram(this.#context, "combo-ls"), transport: TransportKind.stdio },
      {
        documentSelector,
        middleware: {
          executeCommand: reporting(async (command, args, next) => {
            await next(command, args);
          }),
          didOpen: async (document, next) => {
            await next(document);
            await sayIfModified(client, document);
          },
        },
        initializationOptions: () => ({
          scripts: vscode.workspace.getConfiguration("combo").get("scripts", true),
          previewCommand: "combo.showPreview",
          actsOnRuns: true,
        }),
        outputChannel: this.log,
      },
    );
    client.onNotification("combo/previewChanged", ({ uri }: Target) => this.#previewChanged.fire(uri));
    await client.start();
    return client;
  }
}
