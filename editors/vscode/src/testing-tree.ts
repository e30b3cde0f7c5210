import { posix } from "node:path";
import * as vscode from "vscode";
import type { Server } from "./server.ts";
import { asRange, type TestList } from "./testing-protocol.ts";

/** How long changes gather, in milliseconds, before the server is asked about them. */
const lull = 200;

export function isTestFile(uri: vscode.Uri): boolean {
  return uri.scheme === "file" && /\.test\.ya?ml$/.test(uri.path);
}

export function isOpen(uri: vscode.Uri): boolean {
  return vscode.workspace.textDocuments.some((document) => document.uri.toString() === uri.toString());
}

/**
 * The test files, each with its URI as its id, and their tests. The workspace is not searched
 * until VS Code asks for it, and a file is not read until it is opened, expanded or run.
 */
export class TestTree {
  readonly #controller: vscode.TestController;
  readonly #server: Server;
  /** The files whose tests have been listed, and so must be kept up to date. */
  readonly #listed = new WeakSet<vscode.TestItem>();
  #searching = false;
  /** What has changed since the server was last asked. */
  readonly #staleLists = new Set<string>();
  #staleSearch = false;
  #timer: NodeJS.Timeout | undefined;
  #lastUpdate: Promise<unknown> = Promise.resolve();

  constructor(controller: vscode.TestController, server: Server) {
    this.#controller = controller;
    this.#server = server;
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }

  /** Searches the workspace, now and after each change, and lists again what has been listed. */
  findAll(): Promise<void> {
    this.#searching = true;
    this.#staleSearch = true;
    this.#controller.items.forEach((file) => this.#listed.has(file) && this.#staleLists.add(file.id));
    return this.update();
  }

  /** Makes sure that every file is known, which is soon done if they were before. */
  complete(): Promise<void> {
    return this.#searching ? this.update() : this.findAll();
  }

  list(uri: vscode.Uri): Promise<void> {
    this.#staleLists.add(uri.toString());
    return this.update();
  }

  findSoon(): void {
    this.#staleSearch = true;
    this.#updateSoon();
  }

  /** Takes any file, and lists it if it is a test file that is open or was listed before. */
  listSoon(uri: vscode.Uri): void {
    if (!isTestFile(uri)) {
      return;
    }
    const file = this.#controller.items.get(uri.toString());
    if (isOpen(uri) || (file && this.#listed.has(file))) {
      this.#staleLists.add(uri.toString());
      this.#updateSoon();
    }
  }

  hasFilesUnder(folder: vscode.Uri): boolean {
    const prefix = `${folder.toString()}/`;
    return [...this.#controller.items].some(([id]) => id.startsWith(prefix));
  }

  /** Asks about all that has changed. Updates take turns, so that an older answer never replaces a newer one. */
  update(): Promise<void> {
    const update = this.#lastUpdate.then(() => this.#catchUp());
    this.#lastUpdate = update.catch(() => undefined);
    return update;
  }

  /** Gives a file its tests. While it does not parse it keeps those that it had, so that they do not flicker as it is typed. */
  fill(file: vscode.TestItem, { tests, unparsed }: TestList): void {
    this.#listed.add(file);
    file.error = unparsed === undefined ? undefined : asLabel(unparsed);
    if (unparsed !== undefined) {
      return;
    }
    const children = tests.map(({ id, name, range, rule }) => {
      const item = file.children.get(itemId(id)) ?? this.#controller.createTestItem(itemId(id), asLabel(name), file.uri);
      item.range = asRange(range);
      item.description = rule ? "rule" : undefined;
      return item;
    });
    file.children.replace(children);
  }

  #updateSoon(): void {
    clearTimeout(this.#timer);
    // Nobody waits for this one. A server that is down, or a project that cannot be read, is reported elsewhere.
    this.#timer = setTimeout(() => void this.update().catch(() => undefined), lull);
  }

  async #catchUp(): Promise<void> {
    if (this.#staleSearch) {
      this.#staleSearch = false;
      await this.#search();
    }
    for (const id of this.#staleLists) {
      this.#staleLists.delete(id);
      const list = (await this.#server.execute("combo.listTests", { uri: id })) as TestList | null;
      if (list) {
        this.fill(this.#file(vscode.Uri.parse(id)), list);
      } else {
        this.#controller.items.delete(id);
      }
    }
  }

  async #search(): Promise<void> {
    const kept = new Set<string>();
    const folders = this.#searching ? (vscode.workspace.workspaceFolders ?? []) : [];
    for (const folder of folders.filter(({ uri }) => uri.scheme === "file")) {
      const uris = (await this.#server.execute("combo.testFiles", { uri: folder.uri.toString() })) as string[];
      uris.forEach((uri) => kept.add(this.#file(vscode.Uri.parse(uri)).id));
    }
    // An open file may be one that the search does not reach, so it is asked about by itself.
    for (const { uri } of vscode.workspace.textDocuments.filter((document) => isTestFile(document.uri))) {
      kept.add(uri.toString());
      this.#staleLists.add(uri.toString());
    }
    const gone = [...this.#controller.items].filter(([id]) => !kept.has(id));
    gone.forEach(([id]) => this.#controller.items.delete(id));
  }

  #file(uri: vscode.Uri): vscode.TestItem {
    const known = this.#controller.items.get(uri.toString());
    if (known) {
      return known;
    }
    const file = this.#controller.createTestItem(uri.toString(), asLabel(posix.basename(uri.path)), uri);
    file.description = asLabel(posix.dirname(vscode.workspace.asRelativePath(uri)));
    file.range = new vscode.Range(0, 0, 0, 0);
    file.canResolveChildren = true;
    this.#controller.items.add(file);
    return file;
  }
}

/** The id of a test's item, from the server's. VS Code joins ids with a NUL, which a test's name may hold. */
export const itemId: (id: string) => string = encodeURIComponent;

/** The server's id for the item of a test. */
export function testId(item: vscode.TestItem): string {
  return decodeURIComponent(item.id);
}

/** A label draws $(name) as an icon. */
function asLabel(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}
