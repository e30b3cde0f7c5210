import * as vscode from "vscode";
import type { Server } from "./server.ts";

/** Lists the flows' tests and rules in the Testing view. */
export function registerTesting(context: vscode.ExtensionContext, server: Server): void {
  void server;
  context.subscriptions.push(vscode.tests.createTestController("combo", "Combo"));
}
