import * as vscode from "vscode";
import { asRange, type Message } from "./testing-protocol.ts";

export const showBreachCommand = "combo.showBreach";

/** A miss or a fault, as plain text. */
export function plainMessage({ message, detail, sides, location }: Message): vscode.TestMessage {
  if (sides) {
    return placed(vscode.TestMessage.diff(message, sides.expected, sides.actual), location);
  }
  return placed(new vscode.TestMessage(detail === undefined ? message : `${message}\n\n${detail}`), location);
}

/** The miss of a broken rule, with a link to its run. */
export function breachMessage({ message, detail = "", location }: Message, file: string, test: string): vscode.TestMessage {
  // A bracket would end the link.
  const query = encodeURIComponent(JSON.stringify([file, test]))
    .replaceAll("(", "%28")
    .replaceAll(")", "%29");
  const text = new vscode.MarkdownString().appendText(message);
  text.appendMarkdown(`\n\n[Show as a dry run](command:${showBreachCommand}?${query})\n\n`);
  // No text can end a block that is indented, as it could a fenced one.
  text.appendMarkdown(detail.replace(/^/gm, "    "));
  text.isTrusted = { enabledCommands: [showBreachCommand] };
  return placed(new vscode.TestMessage(text), location);
}

function placed(message: vscode.TestMessage, location: Message["location"]): vscode.TestMessage {
  message.location = location && new vscode.Location(vscode.Uri.parse(location.uri), asRange(location.range));
  return message;
}
